using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using bazaar;
using goods.common;

namespace Tickflock.Tests {

  /// <summary>Against tickflock-bazaar-server, which answers an offer with a stall and a receipt.</summary>
  public static class Compounds {
    static Vec3 At(float x, float y, float z) => new Vec3 { x = x, y = y, z = z };
    static List<T> ListOf<T>(params T[] items) => new List<T>(items);
    static Node Tree(short label, params Node[] children) => new Node { label = label, children = ListOf(children) };

    static Stall FullStall() {
      Node tree = Tree(1, Tree(2), Tree(3, Tree(-4)));
      tree.next = new Box<Node> { Value = Tree(5) };
      return new Stall {
        names = ListOf("ada", "", "b\0öb"),
        friends = ListOf(7UL, 0UL),
        wares = ListOf(new Ware { Sword = new Sword { damage = 9, name = "😀" } }, new Ware(),
                       new Ware { Potion = new Potion() }, new Ware { Vec3 = At(1, 2, 3) },
                       new Ware { Spare = new Sword { name = "" } }, new Ware { Note = "note" }),
        best = new Ware { Vec3 = At(4, 5, 6) },
        sign = new Sign { text = "sale", size = 2.25 },
        signs = ListOf(new Sign { text = "zero" }),
        price = 0,
        grid = new Grid { cells = ListOf<byte>(1, 2, 3, 255), corners = ListOf(At(1, 2, 3), At(-1, -2, -3)) },
        tree = tree,
        open = ListOf(true, false),
        marks = Mark.Stolen | Mark.Blessed,
        rarities = ListOf(Rarity.Rare, Rarity.Common),
        never = ulong.MaxValue - 1,
        motto = "",
        door = At(1, 0.25f, 3),
        banner = new Sign { text = "open" },
      };
    }

    static string Describe(object value) {
      if (value == null) return "null";
      if (value is Box<Node>) return Describe(((Box<Node>)value).Value);
      if (value is IConvertible) return "'" + Convert.ToString(value, CultureInfo.InvariantCulture) + "'";
      if (value is IEnumerable)
        return "[" + string.Join(" ", ((IEnumerable)value).Cast<object>().Select(Describe)) + "]";
      return "{" + string.Join(" ", value.GetType().GetFields().Select(field => Describe(field.GetValue(value)))) + "}";
    }

    static Receipt Trade(Client client, Offer offer) {
      Receipt? answer = null;
      Action<Receipt> take = receipt => answer = receipt;
      client.On(take);
      client.Send(offer);
      client.Until(() => answer != null, "a receipt");
      client.Off(take);
      return answer.Value;
    }

    public static void EveryKindOfFieldGoesThereAndBack(string address) {
      using (Client client = new Client(Types.Schema, address, new ClientOptions { Loss = 0.1 }).Joined()) {
        Receipt receipt =
            Trade(client, new Offer { stall = FullStall(), numbers = ListOf(5000.0), marks = Mark.Cursed });
        Check.Equal(Describe(receipt.stall), Describe(FullStall()));
        Check.Equal(receipt.text, "marks 2");
        client.Until(() => client.Replica.Count == 1, "the stall");
        Entity full = client.Replica.Single();
        Check.Equal(Describe(full.Get<Stall>()), Describe(FullStall()));

        Stall stall = new Stall();
        Bag bag = new Bag();
        Check.AllocatesNothing(() => Check.That(full.TryRead(ref stall) && full.TryRead(ref bag), "both"));
        Check.Equal(bag.slots.Count(slot => slot.wear == 0.5f), 5000);

        Stall empty = Trade(client, Offer.Default).stall;
        Check.That(empty.never == ulong.MaxValue && empty.sign.size == 1.5, "the schema's defaults");
        Check.That(empty.price == null && empty.motto == null && empty.tree.next == null, "nothing optional");
        client.Until(() => client.Replica.Count == 2, "the second stall");
        client.Replica.Single(entity => entity != full).TryRead(ref stall);
        Check.Equal(Describe(stall), Describe(empty));
      }
    }

    public static void WhatCannotBeSentIsNamed(string address) {
      using (Client client = new Client(Types.Schema, address).Joined()) {
        Action<Stall, string> refuses = (stall, why) =>
            Check.Throws<ArgumentException>(() => client.Send(new Offer { stall = stall }), why);
        refuses(new Stall { names = ListOf("a", "b", "c", "d") }, "names has more than 3 items");
        refuses(new Stall { best = new Ware { Note = "", Potion = new Potion() } }, "best holds one value or none");
        refuses(new Stall { grid = new Grid { cells = ListOf<byte>(1) } }, "cells must have 4 items");
        var circle = new Box<Node>();
        circle.Value = new Node { next = circle };
        refuses(new Stall { tree = circle.Value }, "holds itself");
        Check.Equal(client.Stats.CommandsSent, 0UL);
      }
    }
  }

}
