namespace Tickflock.Detail {

  /// <summary>What tickflock-generate makes of a table, a struct or a union.</summary>
  public interface ITable {
    void Read(Reader from);
    void Write(Writer to);
  }

  /// <summary>A table that has a role.</summary>
  public interface IType : ITable {
    string Name { get; }
  }

}
