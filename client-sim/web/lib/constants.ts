// What both ends must agree on; protocol/constants.hpp has the same.
export const version = 1;
export const maxPacketBytes = 1163;
export const streamWindowBytes = 32 * 1024;
export const maxServerMessageBytes = 1024 * 1024;

export const secretBytes = 16;
export const maxTokenBytes = 4096;
export const joinPartBytes = 1024;
export const roomName = /^[\w-]{1,32}$/;

export const seatsPerChunk = 64;
export const maxChunks = 1 << 20;
export const maxSymbols = 4096;
export const maxEntityBytes = 1000;

export const joinIntervalMs = 200;
export const ackIntervalMs = 100;
export const keepAliveMs = 500;
export const maxPacketsBetweenAcks = 24;
export const connectionTimeoutMs = 5000;
