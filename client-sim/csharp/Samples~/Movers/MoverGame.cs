using System;
using System.Collections.Generic;
using System.Threading;

namespace Tickflock.Samples {
  using global::movers;  // in here, so that a project's own Position or Direction cannot hide the game's

  /// <summary>What shows one entity.</summary>
  public interface IMoverView {
    void SetSprite(string name);
    void SetPosition(float x, float y);
    /// <summary>Anticlockwise from +x.</summary>
    void SetDirection(float degrees);
    void Destroy();
  }

  /// <summary>The mover game's client. It links a view to each entity and keeps that up to date, and knows nothing of
  /// Unity. The rules run on the server.</summary>
  public sealed class MoverGame : IDisposable {
    readonly Func<IMoverView> createView;
    readonly Dictionary<Entity, IMoverView> views = new Dictionary<Entity, IMoverView>();

    public MoverGame(string address, ClientOptions options, Func<IMoverView> createView) {
      this.createView = createView;
      options.Scene = true;  // so that positions and directions change smoothly, in every frame
      Client = new Client(Types.Schema, address, options);
      Client.Replica.Added += AddView;
      Client.Replica.Changed += UpdateView;
      Client.Replica.Removed += RemoveView;
      Client.StateChanged += JoinAgainIfForgotten;
    }

    public Client Client { get; }

    public bool IsInRoom => Client.Welcome != null && (Client.State == State.Playing || Client.State == State.Resuming);

    public void CreateMover(float x, float y) {
      if (IsInRoom) Client.Send(new RightMouse(), new MouseDown { x = x, y = y });
    }

    public void SendMoversTo(float x, float y) {
      if (IsInRoom) Client.Send(new LeftMouse(), new MouseDown { x = x, y = y });
    }

    /// <summary>Waits up to a fifth of a second for the server to hear of it.</summary>
    public void Leave() {
      Client.Leave();
      for (int tries = 0; tries < 20 && Client.State != State.Closed; ++tries) {
        Thread.Sleep(10);
        Client.Update();
      }
    }

    public void Dispose() {
      Client.Dispose();
      foreach (IMoverView view in views.Values) view.Destroy();
      views.Clear();
    }

    void AddView(Entity entity) {
      IMoverView view = views[entity] = createView();
      RenderSprite(entity, view);
      RenderPosition(entity, view);
      RenderDirection(entity, view);
    }

    void UpdateView(Entity entity, Changes changes) {
      IMoverView view = views[entity];
      if (changes.Has<Sprite>()) RenderSprite(entity, view);
      if (changes.Has<Position>()) RenderPosition(entity, view);
      if (changes.Has<Direction>()) RenderDirection(entity, view);
    }

    void RemoveView(Entity entity) {
      views[entity].Destroy();
      views.Remove(entity);
    }

    static void RenderSprite(Entity entity, IMoverView view) {
      if (entity.Has<Sprite>()) view.SetSprite(entity.Get<Sprite>().name);
    }

    static void RenderPosition(Entity entity, IMoverView view) {
      var position = new Position();
      if (entity.TryRead(ref position)) view.SetPosition(position.x, position.y);
    }

    static void RenderDirection(Entity entity, IMoverView view) {
      if (entity.Has<Direction>()) view.SetDirection(entity.Get<Direction>().degrees);
    }

    void JoinAgainIfForgotten(State state) {
      if (state == State.Closed && Client.Goodbye?.Reason == Reason.SessionGone) Client.JoinAnew();
    }
  }

}
