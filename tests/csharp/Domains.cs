using System;
using System.IO;
using System.Linq;

namespace Tickflock.Tests {

  /// <summary>Unity reloads scripts by unloading an AppDomain, while the native library stays. Only Mono has
  /// those.</summary>
  public static class Domains {
    public static void AReloadFreesWhatWasNotDisposed(string address) {
      Reload(address);
      int before = OpenFiles();
      for (int round = 0; round < 3; ++round) Check.That(Reload(address) > before, "a client to hold a socket");
      Check.Equal(OpenFiles(), before);
    }

    /// <summary>Returns how many files were open just before the unloading.</summary>
    static int Reload(string address) {
      AppDomain domain = AppDomain.CreateDomain("scripts");
      domain.SetData("address", address);
      domain.DoCallBack(PlayAndForget);
      int open = OpenFiles();
      AppDomain.Unload(domain);
      return open;
    }

    static void PlayAndForget() {
      var client = new Client(movers.Types.Schema, (string)AppDomain.CurrentDomain.GetData("address"));
      GC.KeepAlive(new Interpolator(client.Joined(), "Position.x"));
      GC.KeepAlive(new Discovery(1, "127.0.0.1"));
    }

    static int OpenFiles() => Directory.EnumerateFileSystemEntries("/proc/self/fd").Count();
  }

}
