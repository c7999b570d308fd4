using System;
using System.Collections.Generic;

namespace Tickflock.Detail {

  /// <summary>For generated code: one value that the library has given, with all that it holds.</summary>
  public unsafe struct Reader {
    readonly Texts texts;
    readonly Member member;
    readonly Native.Value* value;

    Reader(Texts texts, Member member, Native.Value* value) {
      this.texts = texts;
      this.member = member;
      this.value = value;
    }

    /// <summary>Fills `table` from a value for each of its type's fields.</summary>
    internal static void Read<T>(Texts texts, Member type, Native.Value* fields, ref T table)
        where T : struct, ITable {
      var whole = new Native.Value { Items = fields };
      table.Read(new Reader(texts, type, &whole));
    }

    /// <summary>False for an optional field that is absent, and for a member that its union does not hold.</summary>
    public bool Exists => value != null;
    public double Number => value->Number;
    public long Whole => value->Integer;
    public string Text => texts.Recall(value->Text, (int)value->TextSize);

    int Count => (int)value->ItemCount;

    public Reader this[string name] {
      get {
        Member inner = member.Get(name);
        if (inner.IsSpread) return new Reader(texts, inner, value);
        if (member.Kind == Native.Union)
          return Count != 0 && value->Items->Field == inner.Number ? new Reader(texts, inner, value->Items)
                                                                   : new Reader();
        var field = new Reader(texts, inner, value->Items + inner.Place);
        if (inner.Kind != Native.Optional) return field;
        return field.Count != 0 ? field.ItemAt(0) : new Reader();
      }
    }

    // Each of these is given what was there before, and uses its lists and boxes again.

    public T Table<T>(T old)
        where T : struct, ITable {
      old.Read(this);
      return old;
    }

    public Box<T> Box<T>(Box<T> old)
        where T : struct, ITable {
      if (!Exists) return null;
      Box<T> box = old ?? new Box<T>();
      box.Value = Table(box.Value);
      return box;
    }

    public List<T> List<T>(List<T> old, Func<Reader, T, T> readItem) {
      List<T> list = old ?? new List<T>(Count);
      if (list.Count > Count) list.RemoveRange(Count, list.Count - Count);
      while (list.Count < Count) list.Add(default(T));
      for (int at = 0; at < list.Count; ++at) list[at] = readItem(ItemAt(at), list[at]);
      return list;
    }

    Reader ItemAt(int at) => new Reader(texts, member.Members[0], value->Items + at);
  }

}
