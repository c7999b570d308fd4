using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using arena;

namespace Tickflock.Tests {

  /// <summary>Against arena-server, with the arena's own native library.</summary>
  public static class Arena {
    static Client Join(string address, Action<ClientOptions> choose) {
      var options = new ClientOptions();
      choose(options);
      return new Client(Types.Schema, address, options);
    }

    public static void PlayersAreMatchedListedAndRefused(string address) {
      Action<ClientOptions> asAParty = options => {
        options.Match = MatchKind.JoinOrCreate;
        options.RoomOptions["mode"] = Mode.Teams.ToString();
        options.JoinOptions["name"] = "Zoë";
        options.Party = "ours";
        options.PartySize = 2;
      };
      Client first = Join(address, asAParty).Joined();
      Client second = Join(address, asAParty).Joined();
      Client lister = Join(address, options => options.Match = MatchKind.List);
      Client wrong = Join(address, options => options.JoinOptions["colour"] = "red");
      Check.Equal(second.Welcome.Room, first.Welcome.Room);
      lister.Until(() => lister.State == State.Closed, "the list");
      ListedRoom room = lister.GetRooms().Single();
      Check.Equal($"{room.Name} {room.Players}/{room.Capacity} {room.Options["mode"]}",
                  $"{first.Welcome.Room} 2/8 Teams");
      wrong.Until(() => wrong.State == State.Closed, "a refusal");
      Check.That(wrong.Goodbye.Value.Text.Contains("colour"), "the option to be named");

      var heard = new List<string>();
      second.On<Chat>(chat => heard.Add(chat.name + ": " + chat.text));
      first.Send(new Say { text = "<hello>" });
      Check.Until((Action)first.Update + second.Update, () => heard.Count != 0, "the event");
      Check.Equal(heard.Single(), "Zoë: <hello>");
    }

    /// <summary>Runs in a circle and turns its aim, with the rifle firing.</summary>
    sealed class Runner {
      /// <summary>A rocket that bursts nearer than this may push the player, which no client can predict.</summary>
      const float SafeDistance = 6;

      public readonly Client Client;
      public int Shots, NearBlasts, PredictedRockets;
      Position at;
      int frame;

      public Runner(string address) {
        Client = new Client(Types.Schema, address, new ClientOptions { Scene = true, LatencySeconds = 0.05 });
        Client.On<Shot>(shot => ++Shots);
        Client.On<Blast>(blast => {
          float distance = Math.Max(Math.Abs(blast.x - at.x), Math.Abs(blast.y - at.y));
          if (distance < SafeDistance) ++NearBlasts;
        });
        Client.Replica.Added += entity => PredictedRockets += entity.Has<Rocket>() && entity.ServerId == 0 ? 1 : 0;
      }

      public ulong Disturbances => Client.Stats.InputsMissed + (ulong)NearBlasts;

      public void Play(int frames, bool withRockets = false) {
        for (int end = frame + frames; frame < end; ++frame, Thread.Sleep(8)) {
          double angle = frame * 0.013;
          Client.SetInput(new Controls { x = (float)Math.Cos(angle), y = (float)Math.Sin(angle),
                                         aim_x = (float)(9 * Math.Cos(3 * angle)),
                                         aim_y = (float)(9 * Math.Sin(3 * angle)), rifle = true,
                                         rocket = withRockets });
          Client.Update();
          foreach (Entity entity in Client.Replica) {
            if (entity.Has<Weapons>()) at = entity.Get<Position>();
          }
        }
      }

      /// <summary>A missed input is corrected too, so on a busy machine this may take several tries.</summary>
      public bool PlaysUndisturbedWithARocket(out ulong corrections) {
        ulong disturbances = Disturbances;
        int rockets = PredictedRockets;
        Play(40);
        corrections = Client.Stats.Corrections;
        Play(10, true);
        Play(120);
        corrections = Client.Stats.Corrections - corrections;
        return Disturbances == disturbances && PredictedRockets > rockets;
      }
    }

    public static void PredictionNeedsNoCorrection(string address) {
      var runner = new Runner(address);
      using (Client client = runner.Client) {
        Check.Until(() => runner.Play(1), () => client.WhyNotPredicting.Length == 0, "prediction to start");
        for (int round = 0; round < 2; ++round) {
          ulong corrections = 0;
          Check.Until(() => {}, () => runner.PlaysUndisturbedWithARocket(out corrections), "undisturbed play");
          Check.Equal(corrections, 0UL);
        }
        int shots = runner.Shots;
        Check.AllocatesNothing(() => runner.Play(60));
        Check.That(runner.Shots > shots, "events in those frames");
        Console.WriteLine(
            $"{client.Stats.InputsDue} inputs, {client.Stats.InputsMissed} missed, {client.Stats.Corrections} corrections, {runner.NearBlasts} blasts nearby");
        client.SetPrediction(false);
        Check.Equal(client.WhyNotPredicting, "it is switched off");
      }
    }
  }

}
