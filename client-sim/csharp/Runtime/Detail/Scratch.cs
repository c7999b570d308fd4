using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickflock.Detail {

  /// <summary>Native memory for the arguments of one call. Nothing in it moves until it is cleared.</summary>
  internal sealed unsafe class Scratch : IDisposable {
    /// <summary>More than the values of the largest command that a server can take.</summary>
    const long MaxBlockBytes = 64 << 20;
    const long FirstBlockBytes = 4096;

    /// <summary>Each is at least twice the size of the one before, and only the last has room.</summary>
    readonly List<IntPtr> blocks = new List<IntPtr>();
    long used, capacity;

    /// <summary>Keeps the largest block, so that the same call will soon need no new one.</summary>
    public void Clear() {
      FreeAllBut(1);
      used = 0;
    }

    public void Dispose() {
      FreeAllBut(0);
      used = capacity = 0;
    }

    public byte* Take(long bytes) {
      bytes = (bytes + 7) / 8 * 8;
      if (bytes > capacity - used || blocks.Count == 0) {
        long size = Math.Max(Math.Max(FirstBlockBytes, 2 * capacity), bytes);
        if (size > MaxBlockBytes) throw new ArgumentException("it is far too large to send");
        blocks.Add(Marshal.AllocHGlobal((IntPtr)size));
        capacity = size;
        used = 0;
      }
      byte* start = (byte*)blocks[blocks.Count - 1] + used;
      used += bytes;
      return start;
    }

    /// <summary>They are not cleared.</summary>
    public Native.Value* Values(int count) => (Native.Value*)Take((long)count * sizeof(Native.Value));

    public byte* Bytes(byte[] bytes) {
      byte* copy = Take(bytes.Length);
      Marshal.Copy(bytes, 0, (IntPtr)copy, bytes.Length);
      return copy;
    }

    /// <summary>As UTF-8, with a zero after it.</summary>
    public byte* Text(string text, out int size) {
      size = Encoding.UTF8.GetByteCount(text);
      byte* copy = Take(size + 1L);
      fixed(char* letters = text) {
        Encoding.UTF8.GetBytes(letters, text.Length, copy, size);
      }
      copy[size] = 0;
      return copy;
    }

    /// <summary>For an argument that ends at its first zero. Null stays null.</summary>
    public byte* Text(string text) {
      if (text == null) return null;
      if (text.Contains('\0')) throw new ArgumentException("an address, a name or an option cannot hold a zero");
      int size;
      return Text(text, out size);
    }

    /// <summary>With a null after the last. Null among them is an empty text.</summary>
    public byte** TextList(IReadOnlyList<string> texts) {
      var list = (byte**)Take((texts.Count + 1L) * sizeof(byte*));
      for (int at = 0; at < texts.Count; ++at) list[at] = Text(texts[at] ?? "");
      list[texts.Count] = null;
      return list;
    }

    void FreeAllBut(int kept) {
      for (; blocks.Count > kept; blocks.RemoveAt(0)) Marshal.FreeHGlobal(blocks[0]);
    }
  }

}
