using System;

namespace Tickflock {

  /// <summary>A failure that is not the caller's mistake, such as an unknown host or a full queue of commands. A
  /// mistake is an ArgumentException or an InvalidOperationException.</summary>
  public sealed class TickflockException : Exception {
    public TickflockException(string message) : base(message) {}
  }

}
