#include "cpp_types.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "cpp_names.hpp"

// Every type is named in full, from the global namespace, so that no name in a schema can hide another.
namespace tickflock::generator {
namespace {

std::string scalar_name(reflection::BaseType type) {
  static constexpr std::array names{
      "bool",           "::std::int8_t",   "::std::uint8_t", "::std::int16_t",  "::std::uint16_t",
      "::std::int32_t", "::std::uint32_t", "::std::int64_t", "::std::uint64_t", "float",
      "double",         "::std::string"};
  return names.at(static_cast<std::size_t>(type - reflection::Bool));
}

std::string integer_literal(const std::string& type, std::uint64_t bits) {
  return "static_cast<" + type + ">(" + std::to_string(bits) + "ULL)";
}

std::string real_literal(const std::string& type, double real) {
  if (std::isnan(real)) return "::std::numeric_limits<" + type + ">::quiet_NaN()";
  if (std::isinf(real)) return (real < 0 ? "-" : "") + ("::std::numeric_limits<" + type + ">::infinity()");
  std::ostringstream text;
  text << "static_cast<" << type << ">(" << std::showpoint << std::setprecision(17) << real << ")";
  return text.str();
}

template <class Definition>
std::string cpp_comment(const Definition& definition, const std::string& indent) {
  std::string text;
  for (const std::string& line : comment_of(definition))
    text += indent + "///" + line.substr(0, line.find_last_not_of("\\ \t\v\f\r") + 1) + "\n";
  return text;
}

template <class Definition>
std::string in_its_namespace(const Definition& definition, const std::string& code) {
  const std::string space = cpp_path(namespace_of(definition));
  return space.empty() ? code : "namespace " + space + " {\n" + code + "}\n";
}

class TypeWriter {
 public:
  explicit TypeWriter(const Source& source) : source_(source) {}

  std::string write() {
    for (const Object* object : source_.objects()) {
      nested_.insert(source_.reach_of(*object).begin(), source_.reach_of(*object).end());
      if (source_.reach_of(*object).contains(object))
        out_ += in_its_namespace(*object, "struct " + cpp_name(short_name(*object)) + ";\n");
    }
    for (const reflection::Enum* values : source_.enums()) {
      if (!values->is_union()) write_enum(*values);
    }
    for (const Object* object : source_.objects()) write_struct(*object);
    return out_;
  }

 private:
  /// Two games that include one schema both define its types. Where a program uses both, the first one's count.
  template <class Definition>
  void emit(const Definition& definition, const std::string& code) {
    if (namespace_of(definition) == source_.game()) {
      out_ += code + "\n";
      return;
    }
    const std::string guard = "TICKFLOCK_HAS_" + std::to_string(std::hash<std::string>()(code));
    out_ += "#ifndef " + guard + "\n#define " + guard + "\n" + code + "#endif\n\n";
  }

  void write_enum(const reflection::Enum& values) {
    const std::string type = scalar_name(values.underlying_type()->base_type());
    const std::string name = cpp_full_name(values);
    std::ostringstream code;
    code << cpp_comment(values, "") << "enum class " << cpp_name(short_name(values)) << " : " << type << " {\n";
    for (const reflection::EnumVal* value : *values.values()) {
      code << "  " << cpp_name(value->name()->str()) << " = "
           << integer_literal(type, static_cast<std::uint64_t>(value->value())) << ",\n";
    }
    code << "};\n";
    for (const char* sign : {"|", "&", "^"}) {
      if (!attribute(values, "bit_flags")) break;
      code << "constexpr " << name << " operator" << sign << "(" << name << " a, " << name
           << " b) { return static_cast<" << name << ">(static_cast<" << type << ">(a) " << sign << " static_cast<"
           << type << ">(b)); }\n";
    }
    emit(values, in_its_namespace(values, code.str()));
  }

  void write_union(const reflection::Enum& one_of) {
    if (!written_.insert(&one_of).second) return;
    std::string members;
    for (const reflection::EnumVal* member : members_of(one_of)) {
      const std::string type = name_of(source_.type_of(*member->union_type()));
      members += ", " + (source_.is_boxed(one_of, *member) ? "::tickflock::Box<" + type + ">" : type);
    }
    const std::string code = "using " + cpp_name(short_name(one_of)) + " = ::std::variant<::std::monostate" + members;
    emit(one_of, in_its_namespace(one_of, cpp_comment(one_of, "") + code + ">;\n"));
  }

  static std::string name_of(const ValueType& type) {
    if (type.object != nullptr) return cpp_full_name(*type.object);
    return type.values != nullptr ? cpp_full_name(*type.values) : scalar_name(type.base);
  }

  [[nodiscard]] std::string type_of(const Object& owner, const reflection::Field& field) const {
    const reflection::BaseType base = field.type()->base_type();
    std::string type =
        attribute(field, "entity") ? "::tickflock::ecs::EntityId" : name_of(source_.type_of(*field.type()));
    if (base == reflection::Vector) return "::std::vector<" + type + ">";
    if (base == reflection::Array)
      return "::std::array<" + type + ", " + std::to_string(field.type()->fixed_length()) + ">";
    if (source_.is_boxed(owner, field)) return "::tickflock::Box<" + type + ">";
    return is_optional(field) ? "::std::optional<" + type + ">" : type;
  }

  [[nodiscard]] std::string default_of(const Object& owner, const reflection::Field& field) const {
    const reflection::BaseType base = field.type()->base_type();
    const std::uint64_t bits =
        base < reflection::String && !is_optional(field) ? source_.default_bits(owner, field) : 0;
    if (bits == 0) return "";
    if (base == reflection::Float) return real_literal("float", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    if (base == reflection::Double) return real_literal("double", field.default_real());
    return integer_literal(attribute(field, "entity") ? "::std::uint64_t" : type_of(owner, field), bits);
  }

  [[nodiscard]] bool leads_to(const Object& from, const Object& to) const {
    return source_.reach_of(from).contains(&to);
  }

  // Tables that form a circle cannot all come first. Among those, only what is held by value does.
  void write_what_it_needs(const Object& object) {
    for (const Object* other : source_.objects()) {
      if (leads_to(object, *other) && !leads_to(*other, object)) write_struct(*other);
    }
    for (const reflection::Field* field : fields_of(object)) {
      const ValueType type = source_.type_of(*field->type());
      if (type.is_union()) write_union(*type.values);
      if (field->type()->base_type() == reflection::Obj && !source_.is_boxed(object, *field))
        write_struct(*type.object);
    }
  }

  void write_struct(const Object& object) {
    if (!written_.insert(&object).second) return;
    write_what_it_needs(object);
    const std::string name = cpp_full_name(object);
    std::ostringstream code;
    code << cpp_comment(object, "") << "struct " << cpp_name(short_name(object)) << " {\n";
    if (attribute(object, "unique")) code << "  static constexpr bool unique = true;\n";
    if (const auto what = attribute(object, "cleanup")) {
      code << "  static constexpr auto cleanup = ::tickflock::ecs::Cleanup::"
           << (what == "entity" ? "destroy_entity" : "remove_component") << ";\n";
    }
    for (const reflection::Field* field : fields_of(object)) {
      // Braces would construct a table of its circle before that is complete. Such a field needs none.
      const ValueType type = source_.type_of(*field->type());
      const bool may_be_incomplete = leads_to(object, object) && (type.is_table() || type.is_union());
      code << cpp_comment(*field, "  ") << "  " << type_of(object, *field) << " "
           << cpp_field_name(field->name()->str()) << (may_be_incomplete ? "" : "{" + default_of(object, *field) + "}")
           << ";\n";
    }
    code << "  friend bool operator==(const " << name << "&, const " << name << "&) = default;\n};\n";
    const bool is_shared = namespace_of(object) != source_.game();
    emit(object,
         in_its_namespace(object, code.str()) + (is_shared || nested_.contains(&object) ? members(object) : ""));
  }

  static std::string members(const Object& object) {
    std::string code = "template <>\nstruct tickflock::detail::Members<" + cpp_full_name(object) +
                       "> {\n  static void each([[maybe_unused]] auto& self, [[maybe_unused]] auto&& visit) {\n";
    for (const reflection::Field* field : fields_of(object))
      code += "    visit(self." + cpp_field_name(field->name()->str()) + ");\n";
    return code + "  }\n};\n";
  }

  const Source& source_;
  std::string out_;
  std::set<const void*> written_;
  std::set<const Object*> nested_;
};

}  // namespace

std::string write_cpp_types(const Source& source) { return TypeWriter(source).write(); }

}  // namespace tickflock::generator
