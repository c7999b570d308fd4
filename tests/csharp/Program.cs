// Runs one scenario against a server that tests/e2e/test_csharp.py has started: Program CLASS.METHOD ADDRESS.
using System;
using System.Diagnostics;
using System.Threading;

namespace Tickflock.Tests {

  public static class Program {
    static int Main(string[] arguments) {
      string[] name = arguments[0].Split('.');
      Type.GetType("Tickflock.Tests." + name[0], true).GetMethod(name[1]).Invoke(null, new object[] { arguments[1] });
      Console.WriteLine("passed");
      return 0;
    }
  }

  static class Check {
    const double PatienceSeconds = 60;

    public static void That(bool holds, string what) {
      if (!holds) throw new InvalidProgramException("expected " + what);
    }

    public static void Equal<T>(T got, T wanted) => That(Equals(got, wanted), $"{wanted}, and got {got}");

    public static void Throws<T>(Action action, string part)
        where T : Exception {
      string message = "nothing thrown";
      try {
        action();
      } catch (T exception) {
        message = exception.Message;
      }
      That(message.Contains(part), $"{part}, and got {message}");
    }

    /// <summary>Runs frames until the condition holds.</summary>
    public static void Until(Action frame, Func<bool> condition, string what) {
      for (var clock = Stopwatch.StartNew(); !condition(); Thread.Sleep(4)) {
        That(clock.Elapsed.TotalSeconds < PatienceSeconds, what);
        frame();
      }
    }

    public static void Until(this Client client, Func<bool> condition, string what) => Until(client.Update, condition,
                                                                                             what);

    public static Client Joined(this Client client) {
      client.Until(() => client.State == State.Playing || client.State == State.Closed, "a welcome");
      That(client.State == State.Playing, "to join, and got " + client.Goodbye?.Text);
      return client;
    }

    /// <summary>A first run warms everything up, and a second must allocate nothing.</summary>
    public static void AllocatesNothing(Action frames) {
      That(BytesAllocatedBy(() => GC.KeepAlive(new object())) > 0, "the runtime to count a single allocation");
      frames();
      Equal(BytesAllocatedBy(frames), 0);
    }

    static long BytesAllocatedBy(Action action) {
      long before = GC.GetAllocatedBytesForCurrentThread();
      action();
      return GC.GetAllocatedBytesForCurrentThread() - before;
    }
  }

}
