using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using Tickflock.Detail;

namespace Tickflock {

  // The native library calls back through one static method, since IL2CPP can give it no other kind. An exception must
  // not pass through the library, and the library cannot end a session in the middle of a packet. So both of those wait
  // until it has returned.
  public sealed unsafe partial class Client {
    /// <summary>Any more that handlers throw in one call are dropped.</summary>
    const int MaxKeptExceptions = 16;

    /// <summary>This field keeps the delegate alive for as long as the pointer is in use.</summary>
    static readonly Native.Handler OnNativeEvent = Dispatch;
    static readonly IntPtr OnNativeEventPointer = Marshal.GetFunctionPointerForDelegate(OnNativeEvent);

    readonly Dictionary<string, EventHandlers> eventHandlers = new Dictionary<string, EventHandlers>();
    readonly Queue<Func<IntPtr, int>> postponed = new Queue<Func<IntPtr, int>>();
    readonly List<Exception> thrown = new List<Exception>();
    /// <summary>By which Dispatch finds this client.</summary>
    GCHandle self;
    bool isInLibrary, wantsDisposal;

    public event Action<State> StateChanged;
    /// <summary>On joining, on each resume and in each room that the game sends it on to, before any entity.</summary>
    public event Action<Welcome> Welcomed;
    /// <summary>The command of this number has been applied or refused.</summary>
    public event Action<ulong> Applied;
    /// <summary>The command of this number had no effect, for this reason.</summary>
    public event Action<ulong, string> Refused;
    /// <summary>The server's operator says this to everyone.</summary>
    public event Action<string> Announced;

    /// <summary>Adds a handler for one of the game's events.</summary>
    public void On<T>(Action<T> handler)
        where T : struct, IEvent {
      HandlersOf<T>().All += handler;
    }
    public void Off<T>(Action<T> handler)
        where T : struct, IEvent {
      HandlersOf<T>().All -= handler;
    }

    internal void Listen(Native.On kinds) {
      Native.Check(Native.tickflock_listen(Handle, kinds, OnNativeEventPointer, GCHandle.ToIntPtr(self)));
    }

#if ENABLE_IL2CPP
    [AOT.MonoPInvokeCallback(typeof(Native.Handler))]
#endif
    static void Dispatch(IntPtr user, IntPtr nativeEvent) {
      var client = (Client)GCHandle.FromIntPtr(user).Target;
      try {
        if (!client.wantsDisposal) client.Tell((Native.Event*)nativeEvent);
      } catch (Exception exception) {
        if (client.thrown.Count < MaxKeptExceptions) client.thrown.Add(exception);
      }
    }

    void Tell(Native.Event* what) {
      switch (what->Kind) {
        case Native.On.State:
          if (State == State.Joining) Welcome = null;
          StateChanged?.Invoke(State);
          break;
        case Native.On.Welcome:
          catalogue = new Catalogue(handle);
          Welcome = new Welcome(Native.tickflock_get_welcome(handle));
          Epoch = Welcome.Epoch;
          Welcomed?.Invoke(Welcome);
          break;
        case Native.On.Applied:
          Applied?.Invoke(what->Command);
          break;
        case Native.On.Refusal:
          Refused?.Invoke(what->Command, Texts.Recall(what->Values->Text, (int)what->Values->TextSize));
          break;
        case Native.On.Announcement:
          Announced?.Invoke(Texts.Recall(what->Values->Text, (int)what->Values->TextSize));
          break;
        case Native.On.Event:
          Member type = catalogue[what->Type];
          EventHandlers handlers;
          if (eventHandlers.TryGetValue(type.Name, out handlers)) handlers.Tell(Texts, type, what->Values);
          break;
        default:
          Replica.Tell(what);
          break;
      }
    }

    void CallWhenIdle(Func<IntPtr, int> call) {
      if (IsDisposed) throw new ObjectDisposedException(nameof(Client));
      postponed.Enqueue(call);
      if (isInLibrary) return;
      isInLibrary = true;
      Finish(Native.Ok);
    }

    /// <summary>Does what had to wait for the library to return with this status.</summary>
    void Finish(int status) {
      KeepFailure(status);
      while (postponed.Count != 0 && !wantsDisposal) KeepFailure(postponed.Dequeue()(handle));
      isInLibrary = false;
      if (wantsDisposal) Dispose();
      if (thrown.Count == 0) return;
      Exception all = thrown.Count == 1 ? thrown[0] : new AggregateException(thrown);
      thrown.Clear();
      ExceptionDispatchInfo.Capture(all).Throw();
    }

    void KeepFailure(int status) {
      if (status != Native.Ok) thrown.Add(Native.FailureOf(status));
    }

    EventHandlers<T> HandlersOf<T>()
        where T : struct, IEvent {
      string name = default(T).Name;
      if (!eventHandlers.ContainsKey(name)) eventHandlers[name] = new EventHandlers<T>();
      return (EventHandlers<T>)eventHandlers[name];
    }

    abstract class EventHandlers {
      public abstract void Tell(Texts texts, Member type, Native.Value* fields);
    }

    sealed class EventHandlers<T> : EventHandlers
        where T : struct, IEvent {
      public Action<T> All;

      public override void Tell(Texts texts, Member type, Native.Value* fields) {
        var table = default(T);
        Reader.Read(texts, type, fields, ref table);
        All?.Invoke(table);
      }
    }
  }

}
