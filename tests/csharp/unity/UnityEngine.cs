// The members of Unity that the package uses, with the types that its scripting reference gives. With these the
// package's code is compiled, which finds slips in it. Nothing here runs, and it shows nothing of how Unity behaves.
#pragma warning disable 626, 824  // They are extern, so that they need no bodies.
using System;

namespace AOT {
  public class MonoPInvokeCallbackAttribute : Attribute {
    public extern MonoPInvokeCallbackAttribute(Type type);
  }
}

namespace UnityEngine {
  public class Object {
    public static extern void Destroy(Object obj);
  }
  public class Component : Object {
    public extern T GetComponent<T>();
  }
  public class MonoBehaviour : Component {}
  public class GameObject : Object {
    public extern GameObject(string name);
    public extern Transform transform { get; }
    public extern T AddComponent<T>()
        where T : Component; } public class Transform : Component {
      public Vector3 position;
      public Quaternion rotation;
    }
    public class Camera : Component {
      public bool orthographic;
      public float orthographicSize;
      public extern Vector3 ScreenToWorldPoint(Vector3 position);
    }
    public class SpriteRenderer : Component {
      public Sprite sprite;
    }
    public class Sprite : Object {
      public static extern Sprite Create(Texture2D texture, Rect rect, Vector2 pivot, float pixelsPerUnit);
    }
    public class Texture2D : Object {
      public int width, height;
    }
    public struct Vector2 {
      public extern Vector2(float x, float y);
      public static extern implicit operator Vector3(Vector2 v);
    }
    public struct Vector3 {
      public float x, y, z;
      public extern Vector3(float x, float y, float z);
    }
    public struct Quaternion {
      public static extern Quaternion Euler(float x, float y, float z);
    }
    public struct Rect {
      public extern Rect(float x, float y, float width, float height);
    }
    public static class Application {
      public static bool runInBackground;
    }
    public static class Debug {
      public static extern void Log(object message);
    }
    public static class Input {
      public static extern Vector3 mousePosition { get; }
      public static extern bool GetMouseButtonDown(int button);
    }
    public static class Resources {
      public static extern T Load<T>(string path)
          where T : Object; } public class SerializeField : Attribute {}
      public class RequireComponent : Attribute {
        public extern RequireComponent(Type requiredComponent);
      }
    }

    namespace UnityEngine.InputSystem {
      public class Mouse {
        public static extern Mouse current { get; }
        public Vector2Control position;
        public ButtonControl leftButton, rightButton;
      }
      public class Vector2Control {
        public extern Vector2 ReadValue();
      }
      public class ButtonControl {
        public extern bool wasPressedThisFrame { get; }
      }
    }

    // A project may have types of its own with the sample's names.
    public enum Direction { Up }
