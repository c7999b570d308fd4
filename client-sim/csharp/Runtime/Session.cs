using System.Collections.Generic;
using System.Runtime.InteropServices;
using Tickflock.Detail;

// What a Client says of its session.
namespace Tickflock {

  public enum State { Joining, Playing, Resuming, Leaving, Closed }

  public sealed class Welcome {
    internal unsafe Welcome(Native.Welcome* from) {
      Room = Texts.Decode(from->Room);
      Player = from->Player;
      TickRate = from->TickRate;
      Epoch = from->Epoch;
      WorldSize = from->WorldSize;
      MaxView = from->MaxView;
    }

    public string Room { get; }
    public uint Player { get; }
    public uint TickRate { get; }
    /// <summary>Differs in another room, and after the server has restarted.</summary>
    public ulong Epoch { get; }
    public double WorldSize { get; }
    /// <summary>The longest side that a view may have; 0 is no limit.</summary>
    public double MaxView { get; }
  }

  /// <summary>Later releases may add values.</summary>
  public enum Reason {
    Unknown,
    Left,
    Version,
    Full,
    Denied,
    NoRoom,
    SessionGone,
    Replaced,
    TooSlow,
    BadMessage,
    RoomFailed,
    Stopping,
    Kicked,
    Closed,
    Moved,
    Unreachable = 128,
    Untrusted,
    OtherGame
  }

  /// <summary>Why a connection ended.</summary>
  public struct Goodbye {
    public Reason Reason { get; internal set; }
    /// <summary>For a person to read.</summary>
    public string Text { get; internal set; }
    /// <summary>The server keeps the session, and the client will try to resume it.</summary>
    public bool Resumable { get; internal set; }
  }

  /// <summary>As tickflock_stats, in tickflock.h.</summary>
  [StructLayout(LayoutKind.Sequential)]
  public struct Stats {
    public readonly ulong BytesSent, BytesReceived, PacketsReceived, Updates;
    public readonly ulong CommandsSent, CommandsPending, CommandsLost, Resumes;
    public readonly double RoundTripSeconds;
    public readonly ulong InputsDue, InputsMissed, Corrections;
  }

  public sealed class ListedRoom {
    internal unsafe ListedRoom(Native.Room* from) {
      Name = Texts.Decode(from->Name);
      Players = from->Players;
      Capacity = from->Capacity;
      Locked = from->Locked != 0;
      Options = Texts.DecodePairs(from->Options);
      Listing = Texts.DecodePairs(from->Listing);
    }

    public string Name { get; }
    /// <summary>Reserved seats count as players.</summary>
    public uint Players { get; }
    public uint Capacity { get; }
    public bool Locked { get; }
    public IReadOnlyDictionary<string, string> Options { get; }
    public IReadOnlyDictionary<string, string> Listing { get; }
  }

}
