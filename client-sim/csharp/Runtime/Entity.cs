using System;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>A handle to an entity of a replica. It stays safe to use after the entity is gone.</summary>
  public unsafe struct Entity : IEquatable<Entity> {
    internal readonly uint Row;
    readonly Client client;

    internal Entity(Client client, uint row, ulong id) {
      this.client = client;
      Row = row;
      Id = id;
    }

    public ulong Id { get; }
    /// <summary>False once it has been removed from the replica.</summary>
    public bool IsAlive => Now != null;
    /// <summary>Its Id, except for a spawn that a scene predicted. For that it is 0 until the server has made
    /// it.</summary>
    public ulong ServerId => IsAlive ? Now->ServerId : 0;

    Native.Entity* Now {
      get {
        if (client == null || client.IsDisposed) return null;
        Native.Entity* entity = Native.tickflock_get_entity(client.Handle, Row);
        return entity != null && entity->Id == Id ? entity : null;
      }
    }

    public bool Has<T>()
        where T : struct, IComponent {
      return TypeIfPresent<T>() != null;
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
      Member type = TypeIfPresent<T>();
      if (type == null) return false;
      Native.Value* fields = stackalloc Native.Value[type.FieldCount + 1];
      for (uint at = 0; at < type.FieldCount; ++at)
        Native.Check(Native.tickflock_get_value(client.Handle, Row, type.FirstField + at, fields + at));
      Reader.Read(client.Texts, type, fields, ref component);
      return true;
    }

    public bool Equals(Entity other) => client == other.client && Id == other.Id;
    public override bool Equals(object obj) => obj is Entity && Equals((Entity)obj);
    public override int GetHashCode() => Id.GetHashCode();
    public static bool operator ==(Entity left, Entity right) => left.Equals(right);
    public static bool operator !=(Entity left, Entity right) => !left.Equals(right);

    Member TypeIfPresent<T>()
        where T : struct, IComponent {
      Native.Entity* now = Now;
      if (now == null) return null;
      Member type = client.TypeOf(default(T));
      return (now->Components & type.Bit) != 0 ? type : null;
    }
  }

}
