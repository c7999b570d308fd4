using System;
using System.Collections.Generic;

namespace Tickflock.Detail {

  /// <summary>For generated code: one value that is to be sent. A field that is not written has its default.</summary>
  public unsafe struct Writer {
    /// <summary>The library refuses far less than this, by name. It only keeps a circle of boxes off the
    /// stack.</summary>
    const int MaxDepth = 256;

    readonly Scratch scratch;
    readonly Member member;
    readonly Native.Value* value;
    readonly int depth;

    Writer(Scratch scratch, Member member, Native.Value* value, int depth) {
      if (depth > MaxDepth) throw new ArgumentException($"{member.Name} is nested too deeply, or holds itself");
      this.scratch = scratch;
      this.member = member;
      this.value = value;
      this.depth = depth;
    }

    /// <summary>Adds the table's fields to the items of `whole`, which has room for them.</summary>
    internal static void Write<T>(Scratch scratch, Member type, Native.Value* whole, T table)
        where T : ITable {
      table.Write(new Writer(scratch, type, whole, 0));
    }

    public Writer this[string name] {
      get {
        Member inner = member.Get(name);
        if (inner.IsSpread) return new Writer(scratch, inner, value, depth);
        Writer field = Add(inner);
        if (inner.Kind != Native.Optional) return field;
        field.value->Items = scratch.Values(1);
        return field.Add(inner.Members[0]);
      }
    }

    public void Number(double number) => value->Number = number;
    public void Whole(long number) => value->Integer = number;

    public void Text(string text) {
      int size;
      value->Text = scratch.Text(text ?? "", out size);
      value->TextSize = (UIntPtr)size;
    }

    public void Table<T>(T table)
        where T : struct, ITable {
      if (!member.IsSpread) value->Items = scratch.Values(member.Members.Count);
      table.Write(this);
    }

    public void List<T>(List<T> items, Action<Writer, T> writeItem) {
      int count = items.Count;
      value->Items = scratch.Values(count);
      for (int at = 0; at < count; ++at) writeItem(Add(member.Members[0]), items[at]);
    }

    Writer Add(Member inner) {
      Native.Value* item = value->Items + (int)value->ItemCount;
      *item = new Native.Value { Field = inner.Number };
      value->ItemCount += 1;
      return new Writer(scratch, inner, item, depth + 1);
    }
  }

}
