using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>A player on a server. It begins to join when it is made, and resumes by itself. Call Update() in every
  /// frame, from one thread at a time, and Dispose() at the end.</summary>
  public sealed unsafe partial class Client : IDisposable {
    internal readonly Texts Texts = new Texts();

    readonly Scratch scratch = new Scratch();
    readonly bool hasScene;
    IntPtr handle;
    Catalogue catalogue;

    /// <summary>`schema` is the game's Types.Schema. `address` is such as udp://HOST:7777/ROOM. It waits only to look
    /// the host up.</summary>
    public Client(Schema schema, string address, ClientOptions options = null) {
      if (schema == null) throw new ArgumentNullException(nameof(schema));
      if (address == null) throw new ArgumentNullException(nameof(address));
      options = options ?? new ClientOptions();
      Native.Options native = options.ToNative(schema, scratch);
      IntPtr made;
      Native.CheckVersion();
      Native.Check(Native.tickflock_connect(scratch.Text(address), &native, &made));
      handle = made;
      hasScene = options.Scene;
      Replica = new Replica(this);
      self = GCHandle.Alloc(this);
      Listen(Native.On.Everything & ~Native.On.Change);
    }

    // `self` keeps a client that was never disposed of alive, so this runs only when its whole domain is unloaded, as
    // Unity does when it reloads scripts. The native library stays loaded then, and would keep the socket for good.
    ~Client() {
      Release();
    }

    /// <summary>The entities.</summary>
    public Replica Replica { get; }
    public State State => handle == IntPtr.Zero ? State.Closed : (State)Native.tickflock_get_state(handle);
    /// <summary>Null until it has joined.</summary>
    public Welcome Welcome { get; private set; }
    public Stats Stats => *Native.tickflock_get_stats(Handle);

    /// <summary>Why the last connection ended; null if none has.</summary>
    public Goodbye? Goodbye {
      get {
        Native.Goodbye* from = Native.tickflock_get_goodbye(Handle);
        if (from == null) return null;
        return new Goodbye { Reason = (Reason)from->Reason, Text = Texts.Recall(from->Text),
                             Resumable = from->Resumable != 0 };
      }
    }

    /// <summary>Empty while a scene is predicting.</summary>
    public string WhyNotPredicting => Texts.Recall(Native.tickflock_why_not_predicting(Handle));

    /// <summary>That of the world in the replica, which outlasts the Welcome when the client joins anew.</summary>
    internal ulong Epoch { get; private set; }
    internal bool IsDisposed => handle == IntPtr.Zero;

    internal IntPtr Handle {
      get {
        if (IsDisposed) throw new ObjectDisposedException(nameof(Client));
        return handle;
      }
    }

    /// <summary>Receives, sends and runs the handlers, without waiting. A scene is also brought to this moment. What a
    /// handler throws is thrown from here, once all else that has come has been handled.</summary>
    public void Update() {
      if (isInLibrary) throw new InvalidOperationException("a handler cannot call Update()");
      double now = Native.tickflock_now();
      IntPtr client = Handle;
      isInLibrary = true;
      int status = Native.tickflock_update(client, now);
      if (status == Native.Ok && hasScene) status = Native.tickflock_draw(client, now);
      Finish(status);
    }

    /// <summary>Queues one command, which is applied exactly once, and returns its number.</summary>
    public ulong Send<T>(T table)
        where T : struct, ICommand {
      Member type = TypeOf(table);
      Native.Value whole = Begin(type.FieldCount);
      Writer.Write(scratch, type, &whole, table);
      uint number = type.Number;
      return Send(&number, 1, whole);
    }

    /// <summary>One command of two tables, such as a button and a point.</summary>
    public ulong Send<TFirst, TSecond>(TFirst first, TSecond second)
        where TFirst : struct, ICommand
        where TSecond : struct, ICommand {
      Member firstType = TypeOf(first), secondType = TypeOf(second);
      Native.Value whole = Begin(firstType.FieldCount + secondType.FieldCount);
      Writer.Write(scratch, firstType, &whole, first);
      Writer.Write(scratch, secondType, &whole, second);
      uint* numbers = stackalloc uint[2];
      numbers[0] = firstType.Number;
      numbers[1] = secondType.Number;
      return Send(numbers, 2, whole);
    }

    /// <summary>One command of up to 16 tables. Unlike the two above, this allocates.</summary>
    public ulong Send(params ICommand[] tables) {
      int fieldCount = 0;
      foreach (ICommand table in tables) fieldCount += TypeOf(table).FieldCount;
      Native.Value whole = Begin(fieldCount);
      var numbers = (uint*)scratch.Take((long)tables.Length * sizeof(uint));
      for (int at = 0; at < tables.Length; ++at) {
        Member type = TypeOf(tables[at]);
        numbers[at] = type.Number;
        Writer.Write(scratch, type, &whole, tables[at]);
      }
      return Send(numbers, tables.Length, whole);
    }

    /// <summary>What the player is doing now. Call it in every frame, before Update(), which samples it once for each
    /// of the server's ticks. Before the welcome it does nothing.</summary>
    public void SetInput<T>(T table)
        where T : struct, IInput {
      if (Native.tickflock_get_welcome(Handle) == null) return;
      Member type = TypeOf(table);
      Native.Value whole = Begin(type.FieldCount);
      Writer.Write(scratch, type, &whole, table);
      Native.Check(Native.tickflock_set_input(Handle, type.Number, whole.Items, whole.ItemCount));
    }

    /// <summary>Changes what the server sends. The default is the whole world.</summary>
    public void SetView(float minX, float minY, float maxX,
                        float maxY) => Native.Check(Native.tickflock_set_view(Handle, minX, minY, maxX, maxY));

    /// <summary>While it is off, a scene draws the player's own entities like all others.</summary>
    public void SetPrediction(bool on) => Native.Check(Native.tickflock_set_prediction(Handle, on? 1: 0));

    /// <summary>What MatchKind.List has found, once the client has closed with the reason Left.</summary>
    public List<ListedRoom> GetRooms() {
      var rooms = new List<ListedRoom>();
      Native.Room* room;
      while ((room = Native.tickflock_get_room(Handle, (uint)rooms.Count)) != null) rooms.Add(new ListedRoom(room));
      return rooms;
    }

    /// <summary>For ClientOptions.Session. Whoever has these bytes can play as this player.</summary>
    public byte[] ExportSession() {
      IntPtr start;
      UIntPtr size;
      Native.Check(Native.tickflock_export_session(Handle, &start, &size));
      var bytes = new byte[(int)size];
      Marshal.Copy(start, bytes, 0, bytes.Length);
      return bytes;
    }

    // When a handler calls one of the next four, it takes effect just before Update() returns.

    /// <summary>Ends the session once its commands are applied. Keep updating until the client is closed.</summary>
    public void Leave() => CallWhenIdle(Native.tickflock_leave);

    /// <summary>Hangs up at once. The server keeps the session until its time to resume runs out.</summary>
    public void Close() => CallWhenIdle(Native.tickflock_close);

    /// <summary>Once it is closed, joins as a new player, with the same options and handlers.</summary>
    public void JoinAnew() => CallWhenIdle(Native.tickflock_join_anew);

    /// <summary>Hangs up like Close(), but runs no handler, and frees all.</summary>
    public void Dispose() {
      wantsDisposal = true;
      if (isInLibrary) return;
      Release();
      GC.SuppressFinalize(this);
    }

    internal Member TypeOf<T>(T table)
        where T : IType {
      if (catalogue == null)
        throw new InvalidOperationException("the server's schema has not come yet; wait for the welcome");
      return catalogue.Get(table.Name);
    }

    /// <summary>A value with room for this many items.</summary>
    Native.Value Begin(int fieldCount) {
      if (IsDisposed) throw new ObjectDisposedException(nameof(Client));
      scratch.Clear();
      return new Native.Value { Items = scratch.Values(fieldCount) };
    }

    ulong Send(uint* types, int typeCount, Native.Value whole) {
      ulong number;
      Native.Check(Native.tickflock_send(Handle, types, (UIntPtr)typeCount, whole.Items, whole.ItemCount, &number));
      return number;
    }

    void Release() {
      if (!IsDisposed) {
        Listen(0);
        Native.Check(Native.tickflock_destroy(handle));
        handle = IntPtr.Zero;
      }
      if (self.IsAllocated) self.Free();
      scratch.Dispose();
    }
  }

}
