using System.Collections.Generic;
using UnityEngine;

namespace Tickflock.Samples {

  /// <summary>Shows one entity as a GameObject with a sprite.</summary>
  public sealed class MoverView : IMoverView {
    readonly Dictionary<string, Sprite> sprites;
    readonly GameObject gameObject = new GameObject("Mover");
    readonly SpriteRenderer renderer;

    public MoverView(Dictionary<string, Sprite> sprites) {
      this.sprites = sprites;
      renderer = gameObject.AddComponent<SpriteRenderer>();
    }

    public void SetSprite(string name) {
      Sprite sprite;
      sprites.TryGetValue(name, out sprite);
      renderer.sprite = sprite;
    }

    public void SetPosition(float x, float y) => gameObject.transform.position = new Vector3(x, y, 0);

    // The pictures point up.
    public void SetDirection(float degrees) => gameObject.transform.rotation = Quaternion.Euler(0, 0, degrees - 90);

    public void Destroy() => Object.Destroy(gameObject);
  }

}
