using Kcds.Adapter;

namespace Kcds;

/// <summary>What only C# needs.</summary>
public static class Sdk
{
    /// <summary>A real null, as in <c>player.SetPhysicalProp(Sdk.Null)</c>. C#'s own null means that a value is left out.</summary>
    public static JsValue Null { get; } = new(Adapter.Null.Value);

    /// <summary>Calls one of the API's functions by its name in JavaScript, such as <c>Prop.spawn</c> or <c>new Vector3</c>.</summary>
    public static JsValue Call(string name, params object?[]? values) => new(Host.Invoke(name, Host.Rest(values)));

    /// <summary>Runs something on the script's thread, which is the only one that may use the API.</summary>
    public static Task OnScriptThread(Action work) => OnScriptThread(() =>
    {
        work();
        return true;
    });

    /// <inheritdoc cref="OnScriptThread(Action)"/>
    public static Task OnScriptThread(Func<Task> work) => OnScriptThread<Task>(work).Unwrap();

    /// <inheritdoc cref="OnScriptThread(Action)"/>
    public static Task<T> OnScriptThread<T>(Func<Task<T>> work) => OnScriptThread<Task<T>>(work).Unwrap();

    /// <inheritdoc cref="OnScriptThread(Action)"/>
    public static Task<T> OnScriptThread<T>(Func<T> work)
    {
        var task = new Task<T>(work);
        ScriptThread.Instance.Post(_ => task.RunSynchronously(TaskScheduler.FromCurrentSynchronizationContext()), null);
        return task;
    }
}
