using System;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>A handle to an entity of a replica. It stays safe to use after the entity is gone.</summary>
  public unsafe struct Entity : IEquatable<Entity> {
    readonly Client client;
    /// <summary>Where it was. If it leaves the view and comes back, it may be in another.</summary>
    readonly uint firstRow;
    /// <summary>Every world numbers its entities from the same start.</summary>
    readonly ulong epoch;

    internal Entity(Client client, uint row, ulong id) {
      this.client = client;
      firstRow = row;
      epoch = client.Epoch;
      Id = id;
    }

    public ulong Id { get; }
    /// <summary>Whether the replica holds it now.</summary>
    public bool IsAlive => Row >= 0;
    /// <summary>Its Id, except for a spawn that a scene predicted. For that it is 0 until the server has made
    /// it.</summary>
    public ulong ServerId => IsAlive ? In(Row)->ServerId : 0;

    /// <summary>-1 if it is not in the replica.</summary>
    internal int Row {
      get {
        if (client == null || client.IsDisposed || client.Epoch != epoch) return -1;
        if (IsIn((int)firstRow)) return (int)firstRow;
        int row = Native.tickflock_find_row(client.Handle, Id);
        return row >= 0 && IsIn(row) ? row : -1;
      }
    }

    public bool Has<T>()
        where T : struct, IComponent {
      return TypeIfPresent<T>(Row) != null;
    }

    /// <summary>A copy of the component. It allocates only the lists and boxes in that, and strings that are
    /// new.</summary>
    public T Get<T>()
        where T : struct, IComponent {
      var component = default(T);
      if (TryRead(ref component)) return component;
      string why = IsAlive ? "it has none; check Has() first" : "it is gone; check IsAlive first";
      throw new InvalidOperationException($"cannot get {component.Name} of entity {Id}: {why}");
    }

    /// <summary>Copies the component into one of your own, and uses the lists and boxes in that again. If the entity
    /// has none, it changes nothing and returns false.</summary>
    public bool TryRead<T>(ref T component)
        where T : struct, IComponent {
      int row = Row;
      Member type = TypeIfPresent<T>(row);
      if (type == null) return false;
      Native.Value* fields = stackalloc Native.Value[type.FieldCount + 1];
      for (uint at = 0; at < type.FieldCount; ++at)
        Native.Check(Native.tickflock_get_value(client.Handle, (uint)row, type.FirstField + at, fields + at));
      Reader.Read(client.Texts, type, fields, ref component);
      return true;
    }

    public bool Equals(Entity other) => client == other.client && epoch == other.epoch && Id == other.Id;
    public override bool Equals(object obj) => obj is Entity && Equals((Entity)obj);
    public override int GetHashCode() => Id.GetHashCode();
    public static bool operator ==(Entity left, Entity right) => left.Equals(right);
    public static bool operator !=(Entity left, Entity right) => !left.Equals(right);

    Native.Entity* In(int row) => Native.tickflock_get_entity(client.Handle, (uint)row);

    bool IsIn(int row) {
      Native.Entity* entity = In(row);
      return entity != null && entity->Id == Id;
    }

    Member TypeIfPresent<T>(int row)
        where T : struct, IComponent {
      if (row < 0) return null;
      Member type = client.TypeOf(default(T));
      return (In(row)->Components & type.Bit) != 0 ? type : null;
    }
  }

}
