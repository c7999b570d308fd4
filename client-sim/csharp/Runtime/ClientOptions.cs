using System;
using System.Collections.Generic;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>How the room is chosen. With List the client joins none, and closes once it has them for
  /// GetRooms().</summary>
  public enum MatchKind { ByName, JoinOrCreate, Join, CreatePrivate, List }

  public sealed class ClientOptions {
    /// <summary>By default the address's room, the token's, or else "main".</summary>
    public string Room { get; set; }
    /// <summary>It is sent only to a server that Fingerprint, CaFile, SystemAuthorities or Insecure accepts.</summary>
    public string Token { get; set; }
    public string Fingerprint { get; set; }
    public string CaFile { get; set; }
    public bool SystemAuthorities { get; set; }
    public bool Insecure { get; set; }

    /// <summary>From ExportSession(): resumes that session instead of joining. Null or empty is none.</summary>
    public byte[] Session { get; set; }
    /// <summary>How long to keep trying after a connection is lost.</summary>
    public double ResumeSeconds { get; set; } = 300;

    /// <summary>Makes the replica what to draw now: interpolated, and predicted if the native library can.</summary>
    public bool Scene { get; set; }

    public MatchKind Match { get; set; }
    /// <summary>Fields of the game's tables of options, by name.</summary>
    public Dictionary<string, string> RoomOptions { get; } = new Dictionary<string, string>();
    public Dictionary<string, string> JoinOptions { get; } = new Dictionary<string, string>();
    /// <summary>The same for all who join together, and their number.</summary>
    public string Party { get; set; }
    public uint PartySize { get; set; }
    public bool Spectator { get; set; }

    /// <summary>A simulated bad link, each way. Loss is a share from 0 to 1.</summary>
    public double LatencySeconds { get; set; }
    public double JitterSeconds { get; set; }
    public double Loss { get; set; }

    internal unsafe Native.Options ToNative(Schema schema, Scratch scratch) {
      byte[] session = Session ?? Array.Empty<byte>();
      return new Native.Options {
        Size = (UIntPtr)sizeof(Native.Options),
        Room = scratch.Text(Room),
        Token = scratch.Text(Token),
        Session = scratch.Bytes(session),
        SessionSize = (UIntPtr)session.Length,
        ResumeSeconds = ResumeSeconds == 0 ? double.Epsilon : ResumeSeconds,  // the library takes 0 for its default
        Fingerprint = scratch.Text(Fingerprint),
        CaFile = scratch.Text(CaFile),
        SystemAuthorities = SystemAuthorities ? 1 : 0,
        Insecure = Insecure ? 1 : 0,
        Scene = Scene ? 1 : 0,
        Match = (int)Match,
        RoomOptions = scratch.TextList(Flatten(RoomOptions)),
        JoinOptions = scratch.TextList(Flatten(JoinOptions)),
        Party = scratch.Text(Party),
        PartySize = PartySize,
        Spectator = Spectator ? 1 : 0,
        Schema = scratch.Bytes(schema.Bytes),
        SchemaSize = (UIntPtr)schema.Bytes.Length,
        LatencySeconds = LatencySeconds,
        JitterSeconds = JitterSeconds,
        Loss = Loss,
      };
    }

    static List<string> Flatten(Dictionary<string, string> pairs) {
      var texts = new List<string>();
      foreach (KeyValuePair<string, string> pair in pairs) {
        texts.Add(pair.Key);
        texts.Add(pair.Value);
      }
      return texts;
    }
  }

}
