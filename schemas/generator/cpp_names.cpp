#include "cpp_names.hpp"

namespace tickflock::generator {
namespace {

/// Keywords, and those macros of the standard library that a game may well want as names.
constexpr std::string_view taken_by_cpp =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default "
    "delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t "
    "while xor xor_eq EOF INFINITY NAN NULL errno ";

/// What the engine's headers bring into the global namespace, as far as it reads like a name that someone would choose.
constexpr std::string_view global_names =
    " FILE abort abs access acct acos alarm asin atan basename brk cbrt ceil clock clone close cos cosh crypt ctime "
    "daemon daylight div dup erf exit exp finite floor fork free gamma hypot index labs link log main malloc nan nice "
    "obstack pause pipe pow printf profil puts rand random read remainder remove rename revoke rewind rint round "
    "select "
    "sin sinh sleep sqrt std stderr stdin stdout swab symlink sync syscall system tan tanh tickflock time timespec "
    "timeval timex timezone tm trunc truncate uint ulong unlink unshare ushort write y0 y1 clock_t id_t key_t mode_t "
    "pid_t ptrdiff_t size_t time_t ";

/// Besides all that begin with two underscores.
constexpr std::string_view compiler_names =
    " _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Float16 _Float32 _Float64 "
    "_Float128 _Generic _Imaginary _Nonnull _Noreturn _Nullable _Pragma _Static_assert _Thread_local ";

/// What the header declares in the game's namespace.
constexpr std::string_view game_names = " Game GameWith Input Types ";
constexpr std::string_view input_components = " Sender PlayerJoined PlayerLeft ";

bool is_among(std::string_view list, const std::string& name) {
  return list.find(" " + name + " ") != std::string_view::npos;
}

class NameChecker {
 public:
  explicit NameChecker(const Source& source) : source_(source) {}

  std::set<std::string> check() {
    add_namespace(source_.game());
    for (const reflection::Enum* values : source_.enums()) {
      add_definition(*values);
      if (values->is_union()) continue;
      for (const reflection::EnumVal* value : *values->values())
        add_member(*values, value->name()->str(), cpp_name(value->name()->str()));
    }
    for (const Object* object : source_.objects()) {
      add_definition(*object);
      check_type(*object);
      for (const reflection::Field* field : fields_of(*object))
        add_member(*object, field->name()->str(), cpp_field_name(field->name()->str()));
    }
    return identifiers_;
  }

 private:
  [[noreturn]] static void refuse(const Where& where, const std::string& name, const std::string& by) {
    throw SchemaError(where, "the name " + name + " is reserved " + by + "; choose another");
  }

  void check_type(const Object& object) const {
    const std::string name = short_name(object);
    const bool is_own_member = (name == "unique" || name == "cleanup") && attribute(object, name.c_str());
    if (is_own_member || (has_role(object) && is_among(input_components, name)))
      refuse(source_.where(object), name, "by the engine");
  }

  /// Returns it as C++ has it.
  std::string add_namespace(const std::string& name) {
    std::string scope;
    for (const std::string& part : split(name, ".")) {
      add(source_.where_namespace(name), scope, cpp_name(part), "namespace " + part);
      scope += (scope.empty() ? "" : "::") + cpp_name(part);
    }
    return scope;
  }

  template <class Definition>
  void add_definition(const Definition& definition) {
    const std::string scope = add_namespace(namespace_of(definition));
    add(source_.where(definition), scope, cpp_name(short_name(definition)), "type " + short_name(definition));
  }

  template <class Definition>
  void add_member(const Definition& definition, const std::string& name, const std::string& in_cpp) {
    add(source_.where(definition, name), "in " + definition.name()->str(), in_cpp, name);
  }

  /// `what` tells two things apart that would get the same name.
  void add(const Where& where, const std::string& scope, const std::string& name, const std::string& what) {
    if (name.starts_with("__") || is_among(compiler_names, name)) refuse(where, name, "by the compiler");
    if (scope.empty() && is_among(global_names, name)) refuse(where, name, "in the global namespace of C++");
    if (scope == cpp_path(source_.game()) && is_among(game_names, name)) refuse(where, name, "by the engine");
    if (const auto& known = holders_.emplace(std::pair(scope, name), what).first->second; known != what)
      throw SchemaError(where, "in C++ it would be " + name + ", and so is " + known + "; rename one");
    identifiers_.insert(name);
  }

  const Source& source_;
  std::map<std::pair<std::string, std::string>, std::string> holders_;
  std::set<std::string> identifiers_;
};

}  // namespace

std::string cpp_name(const std::string& name) { return is_among(taken_by_cpp, name) ? name + "_" : name; }

std::string cpp_field_name(const std::string& name) {
  return name == "unique" || name == "cleanup" ? name + "_" : cpp_name(name);
}

std::string cpp_path(const std::string& dotted) {
  std::string path;
  for (const std::string& part : split(dotted, ".")) path += (path.empty() ? "" : "::") + cpp_name(part);
  return path;
}

std::set<std::string> check_cpp_names(const Source& source) { return NameChecker(source).check(); }

}  // namespace tickflock::generator
