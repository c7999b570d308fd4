using System;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>Gives some numeric fields of every entity as they were a moment ago, between two ticks that have both
  /// arrived. A client with the option Scene needs none.</summary>
  public sealed unsafe class Interpolator : IDisposable {
    readonly Client client;
    readonly int width;
    IntPtr handle;
    /// <summary>Row after row.</summary>
    double[] numbers = Array.Empty<double>();
    uint rows;

    /// <summary>By names such as "Position.x".</summary>
    public Interpolator(Client client, params string[] fields) {
      this.client = client;
      width = fields.Length;
      using (var scratch = new Scratch()) {
        IntPtr made;
        Native.Check(
            Native.tickflock_create_interpolator(client.Handle, scratch.TextList(fields), (UIntPtr)width, &made));
        handle = made;
      }
    }

    /// <summary>As of the last Sample(), by the field's place among the names. NaN if the entity lacks it.</summary>
    public double this[Entity entity, int field] {
      get {
        if (field < 0 || field >= width) throw new ArgumentOutOfRangeException(nameof(field));
        return entity.Row < rows && entity.IsAlive ? numbers[entity.Row * width + field] : double.NaN;
      }
    }

    /// <summary>Works out the values for this frame. Call it after the client's Update().</summary>
    public void Sample() {
      if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(Interpolator));
      uint rowsNow = client.Replica.Rows;
      if (numbers.Length < rowsNow * width) numbers = new double[2 * rowsNow * width];
      double tick = Native.tickflock_tick_to_draw(client.Handle, Native.tickflock_now());
      fixed(double* first = numbers) {
        Native.Check(Native.tickflock_interpolate(handle, tick, first, (UIntPtr)numbers.Length));
      }
      rows = rowsNow;
    }

    /// <summary>Disposing of the client does this too.</summary>
    public void Dispose() {
      if (!client.IsDisposed) Native.Check(Native.tickflock_destroy_interpolator(handle));
      handle = IntPtr.Zero;
    }
  }

}
