using System.Collections.Generic;
using UnityEngine;

namespace Tickflock.Samples {

  /// <summary>Put this on the scene's camera. Right-click makes a mover, and left-click sends yours there.</summary>
  [RequireComponent(typeof(Camera))]
  public sealed class MoverController : MonoBehaviour {
    [SerializeField]
    string address = "udp://127.0.0.1:7777";

    readonly Dictionary<string, Sprite> sprites = new Dictionary<string, Sprite>();
    Camera eye;
    MoverGame game;
    /// <summary>Unity keeps this over a reload of scripts during play, and so the player stays the same.</summary>
    byte[] session;

    void OnEnable() {
      Application.runInBackground = true;
      eye = GetComponent<Camera>();
      eye.orthographic = true;
      eye.orthographicSize = 12;
      LoadSprite("Sprite");
      LoadSprite("Sprite2");
      game = new MoverGame(address, new ClientOptions { Session = session }, () => new MoverView(sprites));
      game.Client.StateChanged += state => Debug.Log($"Tickflock: {state} {game.Client.Goodbye?.Text}");
    }

    void Update() {
      if (game == null) return;
#if ENABLE_LEGACY_INPUT_MANAGER
      Click(Input.mousePosition, Input.GetMouseButtonDown(0), Input.GetMouseButtonDown(1));
#else
      var mouse = UnityEngine.InputSystem.Mouse.current;
      if (mouse != null)
        Click(mouse.position.ReadValue(), mouse.leftButton.wasPressedThisFrame, mouse.rightButton.wasPressedThisFrame);
#endif
      game.Client.Update();
    }

    void OnApplicationQuit() => game?.Leave();

    // Unity also calls this before it reloads scripts, and OnEnable() afterwards.
    void OnDisable() {
      if (game == null) return;
      if (game.IsInRoom) session = game.Client.ExportSession();
      game.Dispose();
      game = null;
    }

    void Click(Vector3 onScreen, bool left, bool right) {
      Vector3 point = eye.ScreenToWorldPoint(onScreen);
      if (right) game.CreateMover(point.x, point.y);
      if (left) game.SendMoversTo(point.x, point.y);
    }

    /// <summary>From a texture, so that the picture needs no import settings. It is one unit wide.</summary>
    void LoadSprite(string picture) {
      var texture = Resources.Load<Texture2D>(picture);
      var whole = new Rect(0, 0, texture.width, texture.height);
      sprites[picture] = Sprite.Create(texture, whole, new Vector2(0.5f, 0.5f), texture.width);
    }
  }

}
