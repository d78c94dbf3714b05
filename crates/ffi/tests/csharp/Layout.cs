using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Foreshock;

/// <summary>
/// Writes C++ that compiles only if the wrapper's imports, structs and enums agree with the header.
/// </summary>
static class Layout
{
    const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    const string Prelude = @"#include <type_traits>
#include ""foreshock.h""
// Drops what C# cannot say: const, and what an opaque pointer leads to.
template <class T> struct plain { using type = T; };
template <class T> struct plain<const T> : plain<T> {};
template <class T> struct plain<T *> { using type = typename plain<T>::type *; };
template <> struct plain<char> : plain<uint8_t> {};
template <> struct plain<FsContext> : plain<uint8_t> {};
template <class R, class... A> struct plain<R(A...)> {
  using type = typename plain<R>::type(typename plain<A>::type...);
};";

    static readonly Dictionary<Type, string> CNames = new Dictionary<Type, string>
    {
        [typeof(bool)] = "bool", [typeof(byte)] = "uint8_t", [typeof(uint)] = "uint32_t", [typeof(ulong)] = "uint64_t",
        [typeof(float)] = "float", [typeof(double)] = "double", [typeof(nuint)] = "size_t", [typeof(IntPtr)] = "uint8_t *",
        [typeof(UnitInput)] = "FsInput", [typeof(Cost)] = "FsAmount", [typeof(Viewpoint)] = "FsCamera",
    };

    static readonly Dictionary<Type, string> Prefixes = new Dictionary<Type, string>
    {
        [typeof(Status)] = "FS", [typeof(DisconnectReason)] = "FS_REASON", [typeof(ButtonChange)] = "FS_BUTTON",
    };

    public static void Write(string header, TextWriter cpp)
    {
        cpp.WriteLine(Prelude);
        void Assert(string fact) => cpp.WriteLine($"static_assert({fact});");
        Assert($"FS_VERSION == {Native.Version} && FS_DATAGRAM_BYTES_MAX == {Native.DatagramBytesMax}");

        foreach (var name in Regex.Matches(header, @"\bfs_\w+(?=\()").Select(match => match.Value))
        {
            var import = typeof(Native).GetMethod(name) ?? throw new Exception($"{name} is not wrapped");
            var parameters = string.Join(", ", import.GetParameters().Select(it => CName(it.ParameterType)));
            Assert($"std::is_same_v<plain<decltype({name})>::type, {CName(import.ReturnType)}({parameters})>");
        }

        var types = typeof(Native).Assembly.GetTypes().Where(type => type.Namespace == "Foreshock" && !type.IsNested).ToList();
        foreach (var name in Regex.Matches(header, @"(?<=typedef struct )\w+(?= \{)").Select(match => match.Value))
        {
            // Where a public struct wraps a raw one, the raw one is the mirror.
            var type = types.Find(it => it.Name == name) ?? types.Single(it => it.IsValueType && CName(it) == name);
            Assert($"sizeof({name}) == {SizeOf(type)}");
            foreach (var field in type.GetFields(Fields))
            {
                var member = Snake(field.Name).ToLowerInvariant();
                Assert($"offsetof({name}, {member}) == {OffsetOf(field)} && sizeof({name}::{member}) == {SizeOf(field.FieldType)}");
            }
        }

        var constants = Regex.Matches(header, @"(?<=#define )FS_\w+").Select(match => match.Value).ToHashSet();
        constants.RemoveWhere(name => name == "FS_VERSION" || name.EndsWith("_MAX"));
        foreach (var type in types.Where(type => type.IsEnum && Enum.GetNames(type).Length > 1))
        {
            var prefix = Prefixes.GetValueOrDefault(type) ?? "FS_" + Snake(type.Name.Replace("Type", ""));
            foreach (var value in Enum.GetValues(type))
            {
                var name = $"{prefix}_{Snake(value.ToString())}";
                Assert($"{name} == {Convert.ToUInt32(value)}");
                constants.Remove(name);
            }
        }
        if (constants.Count > 0) throw new Exception($"{string.Join(", ", constants)}: not wrapped");
    }

    static string Snake(string name) => Regex.Replace(name, "(?<=.)(?=[A-Z])", "_").ToUpperInvariant();

    static string CName(Type type) =>
        type.HasElementType ? CName(type.GetElementType()) + " *" :
        type.IsEnum ? CName(type.GetEnumUnderlyingType()) :
        CNames.GetValueOrDefault(type) ?? "Fs" + Regex.Replace(type.Name, "^Fs|(?<=.)View$", "");

    static int SizeOf(Type type) => RuntimeHelpers.SizeOf(type.TypeHandle);

    /// <summary>In managed memory, which is what the library is given. Marshal.OffsetOf would widen each bool.</summary>
    static int OffsetOf(FieldInfo field)
    {
        var method = new DynamicMethod("offset", typeof(int), Type.EmptyTypes, typeof(Layout), skipVisibility: true);
        var il = method.GetILGenerator();
        var local = il.DeclareLocal(field.DeclaringType);
        il.Emit(OpCodes.Ldloca, local);
        il.Emit(OpCodes.Ldflda, field);
        il.Emit(OpCodes.Ldloca, local);
        il.Emit(OpCodes.Sub);
        il.Emit(OpCodes.Conv_I4);
        il.Emit(OpCodes.Ret);
        return (int)method.Invoke(null, null);
    }
}
