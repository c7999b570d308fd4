using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using movers;
using Tickflock.Samples;

namespace Tickflock.Tests {

  /// <summary>The Unity sample's game, and the client's basics, against tickflock-server.</summary>
  public static class Movers {
    sealed class View : IMoverView {
      public string Sprite;
      public float X, Y, Degrees;
      public int Moves;
      public bool IsDestroyed;

      public void SetSprite(string name) => Sprite = name;
      public void SetDirection(float degrees) => Degrees = degrees;
      public void Destroy() => IsDestroyed = true;
      public void SetPosition(float x, float y) {
        X = x;
        Y = y;
        ++Moves;
      }
    }

    static MoverGame Start(string address, ClientOptions options, List<View> views) {
      var game = new MoverGame(address, options, () => {
        views.Add(new View());
        return views.Last();
      });
      game.Client.Joined();
      return game;
    }

    /// <summary>Its server is restarted when it says so.</summary>
    public static void TheSamplePlaysOnABadLinkAcrossARestart(string address) {
      var views = new List<View>();
      MoverGame game =
          Start(address, new ClientOptions { Loss = 0.2, LatencySeconds = 0.03, JitterSeconds = 0.01 }, views);
      Client client = game.Client;
      uint player = client.Welcome.Player;
      for (int x = 0; x < 10; ++x) game.CreateMover(x, 1);
      client.Until(() => views.Count == 10, "ten views");
      Check.That(views.Select(view => (int)view.X).OrderBy(x => x).SequenceEqual(Enumerable.Range(0, 10)), "each once");
      Check.That(views.All(view => view.Sprite == "Sprite" && view.Y == 1), "the first sprite");

      Console.WriteLine("restart the server");
      client.Until(() => client.State == State.Resuming, "the connection to end");
      game.SendMoversTo(0, 6);
      client.Until(() => views.Count(view => !view.IsDestroyed && view.Sprite == "Sprite2") == 10, "all to arrive");
      Check.Equal(client.Welcome.Player, player);
      Check.That(client.Stats.Resumes >= 1 && client.Stats.CommandsSent == 11, "a resume, and 11 commands");
      Check.That(client.Stats.RoundTripSeconds > 0.03, "the simulated delay");
      List<View> shown = views.Where(view => !view.IsDestroyed).ToList();
      Check.That(shown.All(view => Math.Abs(view.X) < 1 && Math.Abs(view.Y - 6) < 1), "them at the target");
      Check.That(shown.Any(view => view.Degrees == 90) && shown.Any(view => view.Degrees > 140), "each to face it");
      game.Dispose();
      Check.That(views.All(view => view.IsDestroyed), "no view left");
    }

    public static void ASteadyFrameAllocatesNothing(string address) {
      var views = new List<View>();
      MoverGame game = Start(address, new ClientOptions(), views);
      using (var plain = new Client(Types.Schema, address)) {
        var motion = new Interpolator(plain.Joined(), "Position.x", "Position.y");
        for (int x = 0; x < 50; ++x) game.CreateMover(x, 0);
        game.Client.Until(() => views.Count == 50, "the movers");
        plain.Until(() => plain.Replica.Count == 50, "the movers");
        double sum = 0;
        Check.AllocatesNothing(() => {
          for (int frame = 0; frame < 100; ++frame, Thread.Sleep(8)) {
            if (frame % 20 == 0) game.SendMoversTo(0, frame % 40 == 0 ? 100 : -100);
            game.Client.Update();
            plain.Update();
            motion.Sample();
            foreach (Entity mover in plain.Replica)
              sum += motion[mover, 0] + mover.Get<Sprite>().name.Length + plain.Stats.BytesReceived;
          }
        });
        Check.That(sum > 0 && views.All(view => view.Moves > 10), "the frames to have had work");
      }
    }

    public static void AnInterpolatorDrawsBetweenTicks(string address) {
      using (var client = new Client(Types.Schema, address)) {
        var motion = new Interpolator(client, "Position.y", "Position.x");
        client.Joined().Send(new RightMouse(), new MouseDown { x = 3 });
        client.Send(new ICommand[] { new LeftMouse(), new MouseDown { x = 3, y = 100 } });
        client.Until(() => client.Replica.Count == 1, "the mover");
        Entity mover = client.Replica.Single();
        motion.Sample();
        Check.Equal(motion[mover, 1], 3);
        Func<bool> isOffTheSteps = () => {
          motion.Sample();
          return Math.Abs(Math.IEEERemainder(motion[mover, 0] * 128, 1)) > 0.1;
        };
        client.Until(isOffTheSteps, "a value between two that were sent");
        Check.Throws<ArgumentException>(() => GC.KeepAlive(new Interpolator(client, "Position.z")), "Position.z");

        client.SetView(-400, -400, -390, -390);
        client.Until(() => !mover.IsAlive, "it to leave the view");
        Check.That(double.IsNaN(motion[mover, 0]) && client.Replica.Find(mover.Id) == null, "nothing of it left");
        Check.Throws<InvalidOperationException>(() => mover.Get<Position>(), "it is gone");

        // Another takes its row, and then it comes back in a new one.
        client.Send(new RightMouse(), new MouseDown { x = -395, y = -395 });
        client.Until(() => client.Replica.Count == 1, "another mover");
        Check.That(double.IsNaN(motion[client.Replica.Single(), 0]) && !mover.IsAlive, "the two to be told apart");
        client.SetView(-400, -400, 400, 400);
        client.Until(() => mover.IsAlive, "the old handle to work again");
        Check.Equal(mover.Get<Position>().x, 3);
      }
    }

    public static void EachMistakeIsNamed(string address) {
      Check.Throws<ArgumentException>(() => new Client(Types.Schema, "ftp://127.0.0.1").Dispose(), "udp://");
      using (var other = new Client(club.Types.Schema, address)) {
        other.Until(() => other.State == State.Closed, "a refusal");
        Check.That(other.Goodbye?.Reason == Reason.OtherGame && other.Goodbye.Value.Text.Contains("it runs movers"),
                   "why");
      }
      var client = new Client(Types.Schema, address);
      Check.Throws<InvalidOperationException>(() => client.Send(new LeftMouse()), "wait for the welcome");
      Check.Throws<ArgumentException>(() => client.Joined().Send(new club.Say()), "the server has no Say");
      var heard = new List<string>();
      client.Applied += command => heard.Add("applied " + command);
      client.Refused += (command, why) => heard.Add($"refused {command} {why.Contains("MouseDown.x")}");
      client.Send(new RightMouse(), new MouseDown { x = float.NaN });
      client.Until(() => heard.Count == 2, "an answer");
      Check.Equal(string.Join(", ", heard.OrderBy(text => text)), "applied 1, refused 1 True");
      client.Dispose();
      client.Dispose();
      Check.Throws<ObjectDisposedException>(client.Update, "Client");
    }

    public static void HandlersMayThrowJoinAnewAndDispose(string address) {
      var client = new Client(Types.Schema, address).Joined();
      int added = 0;
      client.Replica.Added += entity => {
        if (++added == 1) client.Update();
      };
      for (int x = 0; x < 3; ++x) client.Send(new RightMouse(), new MouseDown { x = x });
      Check.Throws<InvalidOperationException>(() => client.Until(() => false, "a throw"), "a handler cannot");
      client.Until(() => added == 3, "the other entities all the same");

      uint first = client.Welcome.Player;
      client.StateChanged += state => {
        if (state == State.Closed) client.JoinAnew();
        if (state == State.Playing) client.Dispose();
      };
      client.Close();
      client.Until(() => client.State == State.Closed, "the end");
      Check.That(client.Welcome.Player != first, "another player");
      Check.Throws<ObjectDisposedException>(client.Update, "Client");
    }

    public static void AnEntityMeansNothingInAnotherWorld(string address) {
      using (var client = new Client(Types.Schema, address, new ClientOptions { Room = "twice" }).Joined()) {
        var added = new List<Entity>();
        client.Replica.Added += added.Add;
        for (int round = 1; round <= 2; ++round) {
          client.Send(new RightMouse(), new MouseDown());
          client.Until(() => added.Count == round, "a mover");
          if (round == 2) break;
          client.Leave();
          client.Until(() => client.State == State.Closed, "the end of the room");
          client.JoinAnew();
          client.Joined();
        }
        Check.Equal(added[0].Id, added[1].Id);
        Check.That(!added[0].IsAlive && added[1].IsAlive && added[0] != added[1], "two entities");
      }
    }

    public static void ASessionOutlastsItsClient(string address) {
      var views = new List<View>();
      byte[] session;
      using (MoverGame game = Start(address, new ClientOptions(), views)) {
        game.CreateMover(2, 2);
        session = game.Client.ExportSession();
      }
      using (MoverGame game = Start(address, new ClientOptions { Session = session }, views)) {
        game.Client.Until(() => views.Count == 1, "the command that was waiting");
        Check.Equal(game.Client.Replica.Single().Get<Owner>().player, game.Client.Welcome.Player);
        game.Leave();
        game.Client.Until(() => game.Client.State == State.Closed, "the end");
      }
      using (var game = new MoverGame(address, new ClientOptions { Session = session }, () => new View())) {
        game.Client.Until(() => game.Client.State == State.Playing, "a new player in place of the one who left");
      }
    }

    /// <summary>`where` is PORT or PORT@HOST.</summary>
  public static void TheServerIsFound(string where) {
    string[] parts =
        where.Split('@');
    using (var discovery = new Discovery(ushort.Parse(parts[0], null), parts.ElementAtOrDefault(1))) {
      Check.Until(discovery.Update, () => discovery.GetServers().Count == 1, "an answer");
      LanServer server = discovery.GetServers()[0];
      Check.Equal($"{server.Name} {server.Game} {server.Rooms.Single().Name}", "Zoë movers main");
      using (var client = new Client(Types.Schema, server.Url)) client.Joined();
    }
  }
  }

}
