using System;
using System.Collections;
using System.Collections.Generic;
using Tickflock.Detail;

namespace Tickflock {

  /// <summary>The client's copy of the entities that it sees. With the option Scene, it is what to draw now.</summary>
  public sealed unsafe class Replica : IEnumerable<Entity> {
    readonly Client client;
    Action<Entity, Changes> changed;

    internal Replica(Client client) {
      this.client = client;
    }

    /// <summary>It spawned or came into view.</summary>
    public event Action<Entity> Added;
    /// <summary>It was destroyed or left the view. The handler can still read it.</summary>
    public event Action<Entity> Removed;

    /// <summary>Some of its components changed, came or went. Changes cost nothing here until this has a
    /// handler.</summary>
    public event Action<Entity, Changes> Changed {
      add {
        if (changed == null) client.Listen(Native.On.Everything);
        changed += value;
      }
      remove {
        changed -= value;
      }
    }

    public int Count => (int)Now->Entities;
    /// <summary>The newest that it has heard of.</summary>
    public ulong Tick => Now->Tick;

    /// <summary>One more than the highest row that may be in use.</summary>
    internal uint Rows => Now->Rows;
    Native.Replica* Now => Native.tickflock_get_replica(client.Handle);

    /// <summary>By its id, as a field with (entity) holds it. Null if the replica does not hold it.</summary>
    public Entity? Find(ulong id) {
      int row = Native.tickflock_find_row(client.Handle, id);
      return row < 0 ? null : EntityIn((uint)row);
    }

    public Enumerator GetEnumerator() => new Enumerator(this);
    IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    internal void Tell(Native.Event* what) {
      var entity = new Entity(client, what->Row, what->Id);
      if (what->Kind == Native.On.Add) Added?.Invoke(entity);
      if (what->Kind == Native.On.Change) changed?.Invoke(entity, new Changes(client, what->Components));
      if (what->Kind == Native.On.Remove) Removed?.Invoke(entity);
    }

    Entity? EntityIn(uint row) {
      Native.Entity* entity = Native.tickflock_get_entity(client.Handle, row);
      if (entity == null) return null;
      return new Entity(client, row, entity->Id);
    }

    /// <summary>A struct, so that foreach allocates nothing.</summary>
    public struct Enumerator : IEnumerator<Entity> {
      readonly Replica replica;
      readonly uint rows;
      uint nextRow;

      internal Enumerator(Replica replica) : this() {
        this.replica = replica;
        rows = replica.Rows;
      }

      public Entity Current { get; private set; }
      object IEnumerator.Current => Current;

      public bool MoveNext() {
        while (nextRow < rows) {
          Entity? entity = replica.EntityIn(nextRow++);
          if (entity == null) continue;
          Current = entity.Value;
          return true;
        }
        return false;
      }

      public void Reset() => nextRow = 0;
      public void Dispose() {}
    }
  }

  /// <summary>Which of an entity's components changed, came or went.</summary>
  public struct Changes {
    readonly Client client;
    readonly ulong bits;

    internal Changes(Client client, ulong bits) {
      this.client = client;
      this.bits = bits;
    }

    public bool Has<T>()
        where T : struct, IComponent {
      return (bits & client.TypeOf(default(T)).Bit) != 0;
    }
  }

}
