#include "csharp.hpp"

#include <bit>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "csharp_names.hpp"

// Every type is named from `global::`, and every method is an interface's, so that a schema's names cannot hide each
// other. A union is written like a table whose fields are all optional.
namespace tickflock::generator {
namespace {

/// A field of a table or a struct, or a member of a union.
struct CSharpField {
  enum class Shape : std::uint8_t { plain, optional, boxed, list };

  std::string name, comment;
  ValueType type;
  Shape shape = Shape::plain;
  /// Empty if it is zero, which C# gives every new struct.
  std::string default_value;
};

template <class Definition>
std::string csharp_comment(const Definition& definition, const std::string& indent) {
  std::string text;
  for (const std::string& line : comment_of(definition)) {
    for (const char letter : line) {
      const bool is_markup = letter == '<' || letter == '&' || (letter == '/' && text.ends_with('*'));
      text += is_markup ? "&#" + std::to_string(int{letter}) + ";" : std::string(1, letter);
    }
  }
  return text.empty() ? "" : indent + "/** <summary>" + text + " </summary> */\n";
}

std::string csharp_type(const ValueType& type) {
  static constexpr std::array scalars{"bool", "sbyte", "byte",  "short", "ushort", "int",
                                      "uint", "long",  "ulong", "float", "double", "string"};
  if (type.object != nullptr) return csharp_full_name(*type.object);
  if (type.values != nullptr) return csharp_full_name(*type.values);
  return scalars.at(static_cast<std::size_t>(type.base - reflection::Bool));
}

std::string csharp_type(const CSharpField& field) {
  std::string type = csharp_type(field.type);
  if (field.shape == CSharpField::Shape::list) return "global::System.Collections.Generic.List<" + type + ">";
  if (field.shape == CSharpField::Shape::boxed) return "global::Tickflock.Box<" + type + ">";
  return field.shape == CSharpField::Shape::optional && field.type.base != reflection::String ? type + "?" : type;
}

std::string csharp_real(const std::string& type, double real) {
  if (std::isnan(real)) return type + ".NaN";
  if (std::isinf(real)) return type + (real < 0 ? ".NegativeInfinity" : ".PositiveInfinity");
  std::ostringstream text;
  text << "(" << type << ")(" << std::setprecision(17) << real << "D)";
  return text.str();
}

bool is_struct_in_csharp(const ValueType& type) { return type.object != nullptr || type.is_union(); }
bool is_real_in_csharp(const ValueType& type) {
  return type.base == reflection::Float || type.base == reflection::Double;
}

/// An expression for the value that a Reader is at. The lists in `old` are used again.
std::string read_value(const ValueType& type, const std::string& reader, const std::string& old) {
  if (is_struct_in_csharp(type)) return reader + ".Table(" + old + ")";
  if (type.base == reflection::String) return reader + ".Text";
  if (type.base == reflection::Bool) return "(" + reader + ".Whole != 0)";
  return "unchecked((" + csharp_type(type) + ")" + reader + (is_real_in_csharp(type) ? ".Number)" : ".Whole)");
}

std::string write_value(const ValueType& type, const std::string& writer, const std::string& value) {
  if (is_struct_in_csharp(type)) return writer + ".Table(" + value + ")";
  if (type.base == reflection::String) return writer + ".Text(" + value + ")";
  if (type.base == reflection::Bool) return writer + ".Whole(" + value + " ? 1 : 0)";
  return writer + (is_real_in_csharp(type) ? ".Number(" + value + ")" : ".Whole(unchecked((long)" + value + "))");
}

std::string read_field_into(const CSharpField& field, const std::string& own) {
  using Shape = CSharpField::Shape;
  const std::string reader = "from[\"" + field.name + "\"]";
  if (field.shape == Shape::plain) return own + " = " + read_value(field.type, reader, own);
  if (field.shape == Shape::boxed) return own + " = " + reader + ".Box(" + own + ")";
  if (field.shape == Shape::list)
    return own + " = " + reader + ".List(" + own + ", (item, old) => " + read_value(field.type, "item", "old") + ")";
  return own + " = " + reader + ".Exists ? " + read_value(field.type, reader, own + ".GetValueOrDefault()") +
         " : default(" + csharp_type(field) + ")";
}

std::string write_field_from(const CSharpField& field, const std::string& own) {
  using Shape = CSharpField::Shape;
  const std::string writer = "to[\"" + field.name + "\"]";
  if (field.shape == Shape::plain) return write_value(field.type, writer, own);
  const std::string if_there = "if (" + own + " != null) ";
  if (field.shape == Shape::list)
    return if_there + writer + ".List(" + own + ", (item, value) => " + write_value(field.type, "item", "value") + ")";
  return if_there + write_value(field.type, writer, field.type.base == reflection::String ? own : own + ".Value");
}

class CSharpWriter {
 public:
  CSharpWriter(const Source& source, const Schema& schema) : source_(source), schema_(schema) {}

  std::string write() {
    out_ << "// <auto-generated> by tickflock-generate. Change the game's .fbs, not this file. </auto-generated>\n"
            "#pragma warning disable\n";
    choose_objects();
    write_schema();
    for (const reflection::Enum* values : source_.enums()) {
      if (!values->is_union()) write_enum(*values);
    }
    for (const Object* object : source_.objects()) {
      if (interfaces_.contains(object)) write_object(*object);
    }
    return out_.str();
  }

 private:
  /// A client has no use for what never leaves the server, or for options, which it gives as text.
  void choose_objects() {
    static constexpr std::array by_role{"IComponent", "ICommand", "IEvent", "IInput"};
    for (const Type& type : schema_.types()) {
      if (type.role > Role::input || (type.role == Role::component && !type.replicated())) continue;
      const Object* table = source_.types()[schema_.index_of(type)];
      interfaces_[table] = by_role.at(static_cast<std::size_t>(type.role));
      for (const Object* inner : source_.reach_of(*table)) interfaces_.emplace(inner, any_table);
    }
  }

  void open(const std::string& space) {
    out_ << "\n" << (space.empty() ? "" : "namespace " + csharp_name(space) + " {\n");
  }
  void close(const std::string& space) { out_ << "  }\n" << (space.empty() ? "" : "}\n"); }

  void write_schema() {
    open(source_.game());
    out_ << "  /** <summary>Names this game to a Client.</summary> */\n  public static class Types {\n"
            "    public static readonly global::Tickflock.Schema Schema = new global::Tickflock.Schema(new byte[] {";
    std::size_t count = 0;
    for (const std::uint8_t byte : schema_.layout().bytes)
      out_ << (count++ % 36 == 0 ? "\n      " : "") << unsigned{byte} << ",";
    out_ << "\n    });\n";
    close(source_.game());
  }

  void write_enum(const reflection::Enum& values) {
    const reflection::BaseType base = values.underlying_type()->base_type();
    std::set<std::string> names;
    for (const reflection::EnumVal* value : *values.values()) names.insert(value->name()->str());
    const CSharpMembers members(names, "value__");
    open(namespace_of(values));
    out_ << csharp_comment(values, "  ") << (attribute(values, "bit_flags") ? "  [global::System.Flags]\n" : "")
         << "  public enum " << csharp_name(short_name(values)) << " : " << csharp_type(ValueType{base}) << " {\n";
    for (const reflection::EnumVal* value : *values.values()) {
      out_ << "    " << members.name_of(value->name()->str()) << " = "
           << (base == reflection::ULong ? std::to_string(static_cast<std::uint64_t>(value->value()))
                                         : std::to_string(value->value()))
           << ",\n";
    }
    close(namespace_of(values));
  }

  void write_object(const Object& object) {
    const std::vector<CSharpField> fields = fields_in(object);
    write_struct(object, fields, interfaces_.at(&object));
    for (const CSharpField& field : fields) {
      if (field.type.is_union() && written_unions_.insert(field.type.values).second)
        write_struct(*field.type.values, fields_in(*field.type.values), any_table);
    }
  }

  template <class Definition>
  void write_struct(const Definition& definition, const std::vector<CSharpField>& fields, std::string_view interface) {
    const CSharpMembers members = members_in(definition, fields);
    const std::string type = csharp_full_name(definition);
    open(namespace_of(definition));
    out_ << csharp_comment(definition, "  ") << "  public struct " << csharp_name(short_name(definition))
         << " : global::Tickflock." << interface << " {\n";
    std::ostringstream defaults;
    std::ostringstream reads;
    std::ostringstream writes;
    for (const CSharpField& field : fields) {
      const std::string name = members.name_of(field.name);
      out_ << field.comment << "    public " << csharp_type(field) << " " << name << ";\n";
      if (!field.default_value.empty()) defaults << " " << name << " = " << field.default_value << ",";
      reads << "      " << read_field_into(field, "this." + name) << ";\n";
      writes << "      " << write_field_from(field, "this." + name) << ";\n";
    }
    if (!defaults.view().empty()) {
      out_ << "    /** <summary>With the schema's defaults, where a new struct has zeros.</summary> */\n"
           << "    public static " << type << " " << members.free_name("Default") << " => new " << type << " {"
           << defaults.view() << " };\n";
    }
    if (interface != any_table)
      out_ << "    string global::Tickflock.Detail.IType.Name => \"" << short_name(definition) << "\";\n";
    out_ << "    void global::Tickflock.Detail.ITable.Read(global::Tickflock.Detail.Reader from) {\n"
         << reads.view() << "    }\n"
         << "    void global::Tickflock.Detail.ITable.Write(global::Tickflock.Detail.Writer to) {\n"
         << writes.view() << "    }\n";
    close(namespace_of(definition));
  }

  template <class Definition>
  static CSharpMembers members_in(const Definition& definition, const std::vector<CSharpField>& fields) {
    std::set<std::string> names;
    for (const CSharpField& field : fields) names.insert(field.name);
    return {names, short_name(definition)};
  }

  [[nodiscard]] std::vector<CSharpField> fields_in(const reflection::Enum& one_of) const {
    std::vector<CSharpField> fields;
    for (const reflection::EnumVal* member : members_of(one_of)) {
      fields.push_back({member->name()->str(), "", source_.type_of(*member->union_type()),
                        source_.is_boxed(one_of, *member) ? CSharpField::Shape::boxed : CSharpField::Shape::optional});
    }
    return fields;
  }

  const std::vector<CSharpField>& fields_in(const Object& object) {
    if (const auto known = fields_.find(&object); known != fields_.end()) return known->second;
    std::vector<CSharpField> fields;
    for (const reflection::Field* field : fields_of(object)) {
      const CSharpField::Shape shape = shape_of(object, *field);
      fields.push_back({field->name()->str(), csharp_comment(*field, "    "), source_.type_of(*field->type()), shape,
                        shape == CSharpField::Shape::plain ? default_of(object, *field) : ""});
    }
    return fields_[&object] = std::move(fields);
  }

  [[nodiscard]] CSharpField::Shape shape_of(const Object& owner, const reflection::Field& field) const {
    const reflection::BaseType base = field.type()->base_type();
    if (base == reflection::Vector || base == reflection::Array) return CSharpField::Shape::list;
    if (source_.is_boxed(owner, field)) return CSharpField::Shape::boxed;
    return is_optional(field) ? CSharpField::Shape::optional : CSharpField::Shape::plain;
  }

  std::string default_of(const Object& owner, const reflection::Field& field) {
    const ValueType type = source_.type_of(*field.type());
    if (type.is_table()) {
      const std::vector<CSharpField>& inner = fields_in(*type.object);
      const bool is_zero = std::ranges::all_of(inner, &std::string::empty, &CSharpField::default_value);
      return is_zero ? "" : csharp_type(type) + "." + members_in(*type.object, inner).free_name("Default");
    }
    const std::uint64_t bits = type.base < reflection::String ? source_.default_bits(owner, field) : 0;
    if (bits == 0) return "";
    if (type.base == reflection::Bool) return "true";
    if (type.base == reflection::Float)
      return csharp_real("float", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    if (type.base == reflection::Double) return csharp_real("double", field.default_real());
    return "unchecked((" + csharp_type(type) + ")" + std::to_string(bits) + "UL)";
  }

  static constexpr std::string_view any_table = "Detail.ITable";

  const Source& source_;
  const Schema& schema_;
  /// The tables and structs to write, each with the interface that it implements.
  std::map<const Object*, std::string_view> interfaces_;
  std::map<const Object*, std::vector<CSharpField>> fields_;
  std::set<const reflection::Enum*> written_unions_;
  std::ostringstream out_;
};

}  // namespace

std::string write_csharp(const Source& source, const Schema& schema) { return CSharpWriter(source, schema).write(); }

}  // namespace tickflock::generator
