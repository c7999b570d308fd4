namespace Tickflock.Detail {

  /// <summary>What tickflock-generate makes of a table, a struct or a union.</summary>
  public interface ITable {
    void Read(Reader reader);
    void Write(Writer writer);
  }

  /// <summary>A table that has a role.</summary>
  public interface IType : ITable {
    string Name { get; }
  }

}
