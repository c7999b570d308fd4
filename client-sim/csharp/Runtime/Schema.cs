using Tickflock.Detail;

// What the code that is generated from a game's schema refers to.
namespace Tickflock {

  /// <summary>A game's schema. Its generated code has one, as Types.Schema.</summary>
  public sealed class Schema {
    internal readonly byte[] Bytes;

    public Schema(byte[] bytes) {
      Bytes = bytes;
    }
  }

  // A table's role.
  public interface IComponent : IType {}
  public interface ICommand : IType {}
  public interface IInput : IType {}
  public interface IEvent : IType {}

  /// <summary>Holds a table inside one of its own kind, which a struct could not do by itself.</summary>
  public sealed class Box<T>
      where T : struct {
    public T Value { get; set; }
  }

}
