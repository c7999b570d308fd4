using System.Collections.Generic;
using System.Text;

namespace Tickflock.Detail {

  /// <summary>Turns the library's UTF-8 into strings, and remembers them so that reading one again allocates
  /// nothing.</summary>
  internal sealed unsafe class Texts {
    /// <summary>When it would hold more than this, it forgets all and starts again.</summary>
    const int MaxBytes = 1 << 20, MaxCount = 1 << 15;

    struct Known {
      public byte[] Bytes;
      public string Text;
    }

    readonly Dictionary<ulong, Known> byHash = new Dictionary<ulong, Known>();
    int bytesKept;

    public static string Decode(byte* text) => Encoding.UTF8.GetString(text, LengthOf(text));

    /// <summary>From a name, its value, the next name and so on, up to a null.</summary>
    public static Dictionary<string, string> DecodePairs(byte** texts) {
      var pairs = new Dictionary<string, string>();
      for (; *texts != null; texts += 2) pairs[Decode(texts[0])] = Decode(texts[1]);
      return pairs;
    }

    public string Recall(byte* text) => Recall(text, LengthOf(text));

    public string Recall(byte* text, int size) {
      ulong hash = HashOf(text, size);
      Known known;
      if (byHash.TryGetValue(hash, out known) && IsSame(known.Bytes, text, size)) return known.Text;

      if (bytesKept + size > MaxBytes || byHash.Count == MaxCount) {
        byHash.Clear();
        bytesKept = 0;
      }
      known = new Known { Bytes = new byte[size], Text = Encoding.UTF8.GetString(text, size) };
      for (int at = 0; at < size; ++at) known.Bytes[at] = text[at];
      byHash[hash] = known;
      bytesKept += size;
      return known.Text;
    }

    static int LengthOf(byte* text) {
      int size = 0;
      while (text[size] != 0) ++size;
      return size;
    }

    /// <summary>FNV-1a.</summary>
    static ulong HashOf(byte* text, int size) {
      ulong hash = 14695981039346656037;
      for (int at = 0; at < size; ++at) hash = unchecked((hash ^ text[at]) * 1099511628211);
      return hash;
    }

    static bool IsSame(byte[] bytes, byte* text, int size) {
      if (bytes.Length != size) return false;
      for (int at = 0; at < size; ++at) {
        if (bytes[at] != text[at]) return false;
      }
      return true;
    }
  }

}
