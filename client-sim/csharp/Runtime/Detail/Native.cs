using System;
using System.Runtime.InteropServices;

namespace Tickflock.Detail {

  /// <summary>tickflock.h, which explains all of this. The structs' members are in its order.</summary>
  internal static unsafe class Native {
    /// <summary>libtickflock.so or tickflock.dll. The assembly has a longer name, so that the two cannot
    /// clash.</summary>
    const string Library = "tickflock";

    internal const int Ok = 0, BadArgument = 1, WrongState = 2;

    /// <summary>The kinds of field that hold others, as far as they differ here.</summary>
    internal const int Union = 16, Optional = 17;

    [Flags]
    internal enum On : uint {
      State = 1,
      Welcome = 2,
      Applied = 4,
      Refusal = 8,
      Event = 16,
      Add = 32,
      Change = 64,
      Remove = 128,
      Announcement = 256,
      Everything = 511
    }

#pragma warning disable 649  // The library fills these in.
    internal struct Options {
      public UIntPtr Size;
      public byte* Room;
      public byte* Token;
      public byte* Session;
      public UIntPtr SessionSize;
      public double ResumeSeconds;
      public byte* Fingerprint;
      public byte* CaFile;
      public int SystemAuthorities, Insecure, Scene, Match;
      public byte** RoomOptions;
      public byte** JoinOptions;
      public byte* Party;
      public uint PartySize;
      public int Spectator;
      public byte* Schema;
      public UIntPtr SchemaSize;
      public double LatencySeconds, JitterSeconds, Loss;
    }

    internal struct Welcome {
      public byte* Game;
      public byte* Room;
      public uint Player, TickRate;
      public ulong Epoch;
      public double WorldSize, MaxView;
    }

    internal struct Goodbye {
      public int Reason, Resumable;
      public byte* Text;
    }

    internal struct Room {
      public byte* Name;
      public uint Players, Capacity;
      public int Locked;
      public byte** Options;
      public byte** Listing;
    }

    internal struct LanRoom {
      public byte* Name;
      public uint Players;
    }

    internal struct Server {
      public byte* Url;
      public byte* Name;
      public byte* Game;
      public int NeedsToken;
      public uint RoomCount;
      public LanRoom* Rooms;
    }

    internal struct Type {
      public byte* Name;
      public int Role, Bit;
      public uint FirstField, FieldCount;
    }

    internal struct Field {
      public byte* Name;
      public uint Type;
      public int Kind;
      public uint AngleBits;
      public double Steps;
      public int Entity;
      public uint MaxBytes, EnumCount;
      public IntPtr EnumNames, EnumValues;
      public int Flags;
      public uint FirstMember, MemberCount;
    }

    internal struct Value {
      public uint Field;
      public int Present;
      public double Number;
      public long Integer;
      public byte* Text;
      public UIntPtr TextSize;
      public Value* Items;
      public UIntPtr ItemCount;
    }

    internal struct Event {
      public On Kind;
      public uint Row;
      public ulong Id, Components, Command;
      public uint Type, ValueCount;
      public Value* Values;
    }

    internal struct Replica {
      public ulong Tick;
      public int Whole;
      public uint Entities, Rows;
    }

    internal struct Entity {
      public ulong Id, Tick, Components, ServerId;
    }
#pragma warning restore 649

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal delegate void Handler(IntPtr user, IntPtr nativeEvent);

    internal static void Check(int status) {
      if (status != Ok) throw FailureOf(status);
    }

    /// <summary>With the message that the call has left.</summary>
    /// <summary>An older library's structs are shorter than these.</summary>
    internal static void CheckVersion() {
      const uint needed = 1;
      if (tickflock_api_version() < needed)
        throw new NotSupportedException("the native library tickflock is older than this package; build it again");
    }

    internal static Exception FailureOf(int status) {
      string message = Texts.Decode(tickflock_error());
      if (status == BadArgument) return new ArgumentException(message);
      if (status == WrongState) return new InvalidOperationException(message);
      return new TickflockException(message);
    }

    [DllImport(Library)]
    internal static extern uint tickflock_api_version();
    [DllImport(Library)]
    internal static extern byte* tickflock_error();
    [DllImport(Library)]
    internal static extern double tickflock_now();
    [DllImport(Library)]
    internal static extern int tickflock_connect(byte* address, Options* options, IntPtr* client);
    [DllImport(Library)]
    internal static extern int tickflock_update(IntPtr client, double now);
    [DllImport(Library)]
    internal static extern int tickflock_draw(IntPtr client, double now);
    [DllImport(Library)]
    internal static extern int tickflock_set_view(IntPtr client, float minX, float minY, float maxX, float maxY);
    [DllImport(Library)]
    internal static extern int tickflock_leave(IntPtr client);
    [DllImport(Library)]
    internal static extern int tickflock_close(IntPtr client);
    [DllImport(Library)]
    internal static extern int tickflock_join_anew(IntPtr client);
    [DllImport(Library)]
    internal static extern int tickflock_export_session(IntPtr client, IntPtr* bytes, UIntPtr* size);
    [DllImport(Library)]
    internal static extern int tickflock_destroy(IntPtr client);
    [DllImport(Library)]
    internal static extern int tickflock_get_state(IntPtr client);
    [DllImport(Library)]
    internal static extern Welcome* tickflock_get_welcome(IntPtr client);
    [DllImport(Library)]
    internal static extern Goodbye* tickflock_get_goodbye(IntPtr client);
    [DllImport(Library)]
    internal static extern Stats* tickflock_get_stats(IntPtr client);
    [DllImport(Library)]
    internal static extern Room* tickflock_get_room(IntPtr client, uint index);
    [DllImport(Library)]
    internal static extern Type* tickflock_get_type(IntPtr client, uint type);
    [DllImport(Library)]
    internal static extern Field* tickflock_get_field(IntPtr client, uint field);
    [DllImport(Library)]
    internal static extern int tickflock_send(IntPtr client, uint* types, UIntPtr typeCount, Value* values,
                                              UIntPtr valueCount, ulong* number);
    [DllImport(Library)]
    internal static extern int tickflock_set_input(IntPtr client, uint type, Value* values, UIntPtr valueCount);
    [DllImport(Library)]
    internal static extern int tickflock_listen(IntPtr client, On kinds, IntPtr handler, IntPtr user);
    [DllImport(Library)]
    internal static extern Replica* tickflock_get_replica(IntPtr client);
    [DllImport(Library)]
    internal static extern int tickflock_find_row(IntPtr client, ulong id);
    [DllImport(Library)]
    internal static extern Entity* tickflock_get_entity(IntPtr client, uint row);
    [DllImport(Library)]
    internal static extern int tickflock_get_value(IntPtr client, uint row, uint field, Value* value);
    [DllImport(Library)]
    internal static extern int tickflock_read_ids(IntPtr client, ulong* ids, UIntPtr capacity);
    [DllImport(Library)]
    internal static extern int tickflock_create_interpolator(IntPtr client, byte** fields, UIntPtr count,
                                                             IntPtr* interpolator);
    [DllImport(Library)]
    internal static extern int tickflock_destroy_interpolator(IntPtr interpolator);
    [DllImport(Library)]
    internal static extern double tickflock_tick_to_draw(IntPtr client, double now);
    [DllImport(Library)]
    internal static extern int tickflock_interpolate(IntPtr interpolator, double tick, double* numbers,
                                                     UIntPtr capacity);
    [DllImport(Library)]
    internal static extern int tickflock_set_prediction(IntPtr client, int on);
    [DllImport(Library)]
    internal static extern byte* tickflock_why_not_predicting(IntPtr client);
    [DllImport(Library)]
    internal static extern int tickflock_create_discovery(ushort port, byte* host, IntPtr* discovery);
    [DllImport(Library)]
    internal static extern int tickflock_update_discovery(IntPtr discovery, double now);
    [DllImport(Library)]
    internal static extern Server* tickflock_get_server(IntPtr discovery, uint index);
    [DllImport(Library)]
    internal static extern int tickflock_destroy_discovery(IntPtr discovery);
  }

}
