using System;
using System.Collections.Generic;

namespace Tickflock.Detail {

  /// <summary>A table or a field of the server's schema.</summary>
  internal sealed class Member {
    public string Name;
    public int Kind;
    /// <summary>The library's number for it.</summary>
    public uint Number;
    /// <summary>Where its value is among those of its table or struct.</summary>
    public int Place;
    public List<Member> Members = new List<Member>();
    /// <summary>The library lists the members of most structs among the fields of their type, as "outer.inner". Such a
    /// struct has no value of its own, and its members' places are among the type's values.</summary>
    public bool IsSpread;

    // For a type.
    public ulong Bit;
    public uint FirstField;
    public int FieldCount;

    public Member Find(string name) {
      for (int at = 0; at < Members.Count; ++at) {
        if (Members[at].Name == name) return Members[at];
      }
      return null;
    }

    public Member Get(string name) {
      Member member = Find(name);
      if (member == null) throw new ArgumentException($"the server's {Name} has no {name}; is it of another game?");
      return member;
    }
  }

  /// <summary>The server's schema. It may have more than the client's own, so all is looked up by name.</summary>
  internal sealed unsafe class Catalogue {
    readonly List<Member> byNumber = new List<Member>();
    readonly Dictionary<string, Member> byName = new Dictionary<string, Member>();

    public Catalogue(IntPtr client) {
      List<Member> fields = ReadFields(client);
      Native.Type* from;
      for (uint number = 0; (from = Native.tickflock_get_type(client, number)) != null; ++number) {
        var type =
            new Member { Name = Texts.Decode(from->Name), Number = number, Bit = from->Bit >= 0 ? 1UL << from->Bit : 0,
                         FirstField = from->FirstField, FieldCount = (int)from->FieldCount };
        for (int place = 0; place < type.FieldCount; ++place)
          AddField(type, fields[(int)type.FirstField + place], place);
        byNumber.Add(type);
        byName[type.Name] = type;
      }
    }

    public Member this[uint number] => byNumber[(int)number];

    public Member Get(string name) {
      Member type;
      if (byName.TryGetValue(name, out type)) return type;
      throw new ArgumentException($"the server has no {name}; is it of another game?");
    }

    static List<Member> ReadFields(IntPtr client) {
      var fields = new List<Member>();
      Native.Field* from;
      for (uint number = 0; (from = Native.tickflock_get_field(client, number)) != null; ++number)
        fields.Add(new Member { Name = Texts.Decode(from->Name), Kind = from->Kind, Number = number });
      foreach (Member field in fields) {
        from = Native.tickflock_get_field(client, field.Number);
        field.Members = fields.GetRange((int)from->FirstMember, (int)from->MemberCount);
        for (int place = 0; place < field.Members.Count; ++place) field.Members[place].Place = place;
      }
      return fields;
    }

    static void AddField(Member type, Member field, int place) {
      string[] path = field.Name.Split('.');
      Member owner = type;
      for (int at = 0; at < path.Length - 1; ++at) {
        if (owner.Find(path[at]) == null) owner.Members.Add(new Member { Name = path[at], IsSpread = true });
        owner = owner.Find(path[at]);
      }
      field.Name = path[path.Length - 1];
      field.Place = place;
      owner.Members.Add(field);
    }
  }

}
