using System.Collections;
using System.Globalization;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kcds.Adapter;

/// <summary>Converts plain values to the types that a script asks for.</summary>
internal static class Typed
{
    public static T As<T>(object? plain) => (T)As(plain, typeof(T))!;

    /// <summary>A missing value gives the type's default.</summary>
    public static object? As(object? plain, Type type)
    {
        if (plain is Kept kept) return type.IsInstanceOfType(kept.Value) ? kept.Value : As(Plain.Of(kept.Value), type);
        if (type == typeof(JsValue)) return new JsValue(plain);
        if (plain is null or Null) return type.IsValueType ? Activator.CreateInstance(type) : null;
        if (plain is false && type.IsSubclassOf(typeof(Handle))) return null;
        if (plain is Held { Class: not "" } held) plain = held.Handle;
        var isOurs = plain is object?[] or Fields or Held or Awaited;
        if (!isOurs && type.IsInstanceOfType(plain)) return plain;
        if (type == typeof(object)) return new JsValue(plain);
        return Convert(plain, Nullable.GetUnderlyingType(type) ?? type)
            ?? throw new JsError("TypeError", $"{type.Name} was expected, got {new JsValue(plain is Handle own ? own.Held : plain).Described}");
    }

    private static object? Convert(object plain, Type type) => plain switch
    {
        double number when type == typeof(float) || type == typeof(decimal) => System.Convert.ChangeType(number, type, CultureInfo.InvariantCulture),
        double number when double.IsInteger(number) && type.IsEnum => Enum.ToObject(type, (long)number),
        double number when double.IsInteger(number) && type.IsPrimitive && type != typeof(bool) => System.Convert.ChangeType(number, type, CultureInfo.InvariantCulture),
        string word when type.IsEnum => Enum.TryParse(type, word, ignoreCase: true, out var parsed) ? parsed : null,
        string text when type == typeof(DateTime) => DateTime.Parse(text, CultureInfo.InvariantCulture, DateTimeStyles.RoundtripKind),
        string text when type == typeof(DateTimeOffset) => DateTimeOffset.Parse(text, CultureInfo.InvariantCulture),
        string text when type == typeof(TimeSpan) => TimeSpan.Parse(text, CultureInfo.InvariantCulture),
        string text when type == typeof(Guid) => Guid.Parse(text),
        string text when type == typeof(DateOnly) => DateOnly.Parse(text, CultureInfo.InvariantCulture),
        string text when type == typeof(TimeOnly) => TimeOnly.Parse(text, CultureInfo.InvariantCulture),
        string text when type == typeof(Uri) => new Uri(text, UriKind.RelativeOrAbsolute),
        string and [var letter] when type == typeof(char) => letter,
        object?[] items when typeof(ITuple).IsAssignableFrom(type) => Activator.CreateInstance(type, [.. type.GenericTypeArguments.Select((own, index) => As(items.ElementAtOrDefault(index), own))]),
        object?[] items when type != typeof(string) && typeof(IEnumerable).IsAssignableFrom(type) => ListOf(items, type),
        // Lua can't tell an empty object from an empty list.
        object?[] { Length: 0 } => Convert(new Fields(), type),
        Fields { Count: 0 } when type.IsArray => Convert(Array.Empty<object?>(), type),
        Numbers numbers => Convert(numbers.ToFields(), type),
        Fields fields when type.GenericTypeArguments.Length > 0 && typeof(IEnumerable).IsAssignableFrom(type) => DictionaryOf(fields, type),
        Fields fields when !type.IsPrimitive && !type.IsAbstract && !type.IsArray && type != typeof(string) && !type.IsSubclassOf(typeof(Handle)) => RecordOf(fields, type),
        Held or Delegate when typeof(Delegate).IsAssignableFrom(type) => DelegateOf(new JsValue(plain), type),
        _ when typeof(Task).IsAssignableFrom(type) => TaskOf(plain, type),
        _ => null,
    };

    private static object? ListOf(object?[] items, Type type)
    {
        if (type.GenericTypeArguments.Length > 1) return items.Length == 0 ? DictionaryOf([], type) : null;
        var kind = type.GetElementType() ?? type.GenericTypeArguments.FirstOrDefault() ?? typeof(object);
        var array = Array.CreateInstance(kind, items.Length);
        for (var index = 0; index < items.Length; index++) array.SetValue(As(items[index], kind), index);
        if (type.IsInstanceOfType(array)) return array;
        // A stack lists its top first.
        if (type.Name is "Stack`1" or "ConcurrentStack`1") Array.Reverse(array);
        var real = type.Name is "ISet`1" or "IReadOnlySet`1" ? typeof(HashSet<>).MakeGenericType(kind) : type;
        return real.GetConstructor([typeof(IEnumerable<>).MakeGenericType(kind)])?.Invoke([array]);
    }

    private static object? DictionaryOf(Fields fields, Type type)
    {
        if (type.GenericTypeArguments is not [var key, var value]) return fields.Count == 0 ? ListOf([], type) : null;
        var made = (IDictionary)Activator.CreateInstance(type.IsInterface ? typeof(Dictionary<,>).MakeGenericType(key, value) : type)!;
        foreach (var (name, own) in fields) made[key.IsPrimitive ? System.Convert.ChangeType(name, key, CultureInfo.InvariantCulture) : As(name, key)!] = Named(name, own, value);
        return made;
    }

    /// <summary>Fills the longest constructor's parameters, and then the other members, from the fields of the same names.</summary>
    private static object? RecordOf(Fields fields, Type type)
    {
        var left = new Dictionary<string, object?>(StringComparer.OrdinalIgnoreCase);
        foreach (var (name, value) in fields) left[name] = value;
        var constructor = type.GetConstructor([]) ?? type.GetConstructors().MaxBy(own => own.GetParameters().Length);
        var values = constructor?.GetParameters().Select(own => Argument(own, left.Remove(own.Name ?? "", out var value) ? value : null, own.Name)).ToArray();
        var made = constructor?.Invoke(values) ?? Activator.CreateInstance(type);
        foreach (var member in type.GetMembers(BindingFlags.Public | BindingFlags.Instance))
        {
            if (!left.TryGetValue(member.Name, out var value)) continue;
            if (member is PropertyInfo { CanWrite: true } property) property.SetValue(made, Named(member.Name, value, property.PropertyType));
            else if (member is FieldInfo field) field.SetValue(made, Named(member.Name, value, field.FieldType));
            else if (member is PropertyInfo readOnly && value is object?[] or Fields) Refill(readOnly.GetValue(made), member.Name, value);
        }
        return made;
    }

    /// <summary>Fills a collection that a property only gives.</summary>
    private static void Refill(object? collection, string name, object plain)
    {
        var kind = collection?.GetType().GetInterface("ICollection`1");
        if (collection is null || kind is null || collection is Array || kind.GetProperty("IsReadOnly")?.GetValue(collection) is true) return;
        kind.GetMethod("Clear")?.Invoke(collection, null);
        foreach (var item in (IEnumerable)Named(name, plain, collection.GetType())!) kind.GetMethod("Add")?.Invoke(collection, [item]);
    }

    /// <summary>An error names the parameter or the member.</summary>
    private static object? Named(string? name, object? plain, Type type)
    {
        try
        {
            return As(plain, type);
        }
        catch (JsError error)
        {
            throw new JsError(error.Name, $"{name}: {error.Message}");
        }
    }

    private static object? Argument(ParameterInfo parameter, object? plain, string? name) =>
        plain is null && parameter.HasDefaultValue ? parameter.DefaultValue : Named(name, plain, parameter.ParameterType);

    /// <summary>Calls a script's function. Values past its last parameter are left out.</summary>
    public static object? Call(Delegate function, object?[] values)
    {
        if (function is Action action)
        {
            action();
            return null;
        }
        var invoke = function.GetType().GetMethod("Invoke")!;
        var parameters = invoke.GetParameters();
        var given = new object?[parameters.Length];
        // Only the function's own method has the names that the script gave.
        var named = function.Method.GetParameters();
        for (var index = 0; index < given.Length; index++)
        {
            var takesRest = parameters[index].ParameterType.IsArray && parameters[index].IsDefined(typeof(ParamArrayAttribute));
            var value = takesRest ? values[System.Math.Min(index, values.Length)..] : values.ElementAtOrDefault(index);
            given[index] = Argument(parameters[index], value, named.ElementAtOrDefault(named.Length - given.Length + index)?.Name);
        }
        return invoke.Invoke(function, BindingFlags.DoNotWrapExceptions, null, given, null);
    }

    private static Delegate DelegateOf(JsValue function, Type type)
    {
        if (type == typeof(Func<bool>)) return () => As<bool>(function.Invoke().Plain);
        var invoke = type.GetMethod("Invoke") ?? typeof(Action).GetMethod("Invoke")!;
        var result = invoke.ReturnType;
        Func<object?[], object?> call = values => As(function.Invoke(values).Plain, result == typeof(void) ? typeof(JsValue) : result);
        var parameters = invoke.GetParameters().Select(own => Expression.Parameter(own.ParameterType)).ToArray();
        Expression body = Expression.Invoke(Expression.Constant(call), Expression.NewArrayInit(typeof(object), parameters.Select(own => Expression.Convert(own, typeof(object)))));
        return Expression.Lambda(invoke.DeclaringType!, result == typeof(void) ? body : Expression.Convert(body, result), parameters).Compile();
    }

    private static object? TaskOf(object plain, Type type) =>
        typeof(Typed).GetMethod(nameof(Await))!.MakeGenericMethod(type.GenericTypeArguments.FirstOrDefault() ?? typeof(JsValue)).Invoke(null, [plain]);

    /// <summary>Waits for a promise. Any other value is its own result.</summary>
    public static async Task<T> Await<T>(object? plain)
    {
        if (plain is not Awaited { Task: var task }) return As<T>(plain);
        await task;
        return As<T>(task is Task<Settled> hosts ? hosts.Result.Plain : Plain.Of(ResultOf(task)));
    }

    /// <summary>The result of a task that has finished, if it has one.</summary>
    public static object? ResultOf(Task task) => task.GetType().GetProperty("Result")?.GetValue(task) switch
    {
        Settled own => new JsValue(own.Plain),
        // An async method without a result has this one.
        { } own when own.GetType().Name == "VoidTaskResult" => null,
        var own => own,
    };
}

/// <summary>The value of one of the host's promises.</summary>
internal sealed record Settled(object? Plain);
