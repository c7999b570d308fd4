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
    /// <summary>Whose each row was then.</summary>
    ulong[] ids = Array.Empty<ulong>();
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

    /// <summary>As of the last Sample(), by the field's place among the names. NaN if the entity lacked it then, or was
    /// not there.</summary>
    public double this[Entity entity, int field] {
      get {
        if (field < 0 || field >= width) throw new ArgumentOutOfRangeException(nameof(field));
        int row = entity.Row;
        return row >= 0 && row < rows && ids[row] == entity.Id ? numbers[row * width + field] : double.NaN;
      }
    }

    /// <summary>Works out the values for this frame. Call it after the client's Update().</summary>
    public void Sample() {
      if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(Interpolator));
      uint rowsNow = client.Replica.Rows;
      if (ids.Length < rowsNow) {
        ids = new ulong[2 * rowsNow];
        numbers = new double[ids.Length * width];
      }
      double tick = Native.tickflock_tick_to_draw(client.Handle, Native.tickflock_now());
      fixed(double* first = numbers) {
        Native.Check(Native.tickflock_interpolate(handle, tick, first, (UIntPtr)numbers.Length));
      }
      fixed(ulong* first = ids) {
        Native.Check(Native.tickflock_read_ids(client.Handle, first, (UIntPtr)ids.Length));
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
