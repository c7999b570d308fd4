using System;
using System.Collections.Generic;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>Finds the servers on the LAN.</summary>
  public sealed unsafe class Discovery : IDisposable {
    IntPtr handle;

    /// <summary>Asks every network that this machine is on, or else only the host with this IPv4 address.</summary>
    public Discovery(ushort port = 7777, string host = null) {
      Native.CheckVersion();
      using (var scratch = new Scratch()) {
        IntPtr made;
        Native.Check(Native.tickflock_create_discovery(port, scratch.Text(host), &made));
        handle = made;
      }
    }

    ~Discovery() {
      Release();
    }

    IntPtr Handle {
      get {
        if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(Discovery));
        return handle;
      }
    }

    /// <summary>Asks again about once a second, and takes in the answers, without waiting.</summary>
    public void Update() {
      Native.Check(Native.tickflock_update_discovery(Handle, Native.tickflock_now()));
      GC.KeepAlive(this);
    }

    /// <summary>Those that answered in the last few seconds, by name.</summary>
    public List<LanServer> GetServers() {
      var servers = new List<LanServer>();
      Native.Server* server;
      while ((server = Native.tickflock_get_server(Handle, (uint)servers.Count)) != null)
        servers.Add(new LanServer(server));
      GC.KeepAlive(this);
      return servers;
    }

    public void Dispose() {
      Release();
      GC.SuppressFinalize(this);
    }

    void Release() {
      if (handle != IntPtr.Zero) Native.Check(Native.tickflock_destroy_discovery(handle));
      handle = IntPtr.Zero;
    }
  }

  public sealed class LanRoom {
    internal unsafe LanRoom(Native.LanRoom* from) {
      Name = Texts.Decode(from->Name);
      Players = from->Players;
    }

    public string Name { get; }
    public uint Players { get; }
  }

  public sealed class LanServer {
    internal unsafe LanServer(Native.Server* from) {
      Url = Texts.Decode(from->Url);
      Name = Texts.Decode(from->Name);
      Game = Texts.Decode(from->Game);
      NeedsToken = from->NeedsToken != 0;
      var rooms = new List<LanRoom>();
      for (uint at = 0; at < from->RoomCount; ++at) rooms.Add(new LanRoom(from->Rooms + at));
      Rooms = rooms;
    }

    public string Url { get; }
    public string Name { get; }
    public string Game { get; }
    public bool NeedsToken { get; }
    public IReadOnlyList<LanRoom> Rooms { get; }
  }

}
