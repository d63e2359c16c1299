using Kcds.Adapter;

namespace Kcds;

public static partial class Timers
{
    /// <summary>The server's time in milliseconds. Unlike .NET's clocks, it follows virtual time in tests.</summary>
    public static double Now => Typed.As<double>(Host.Invoke("performance.now"));

    /// <summary>Finishes after so many milliseconds of the server's time.</summary>
    public static Task Delay(double ms)
    {
        var done = new TaskCompletionSource();
        SetTimeout(() => done.SetResult(), ms);
        return done.Task;
    }

    /// <inheritdoc cref="Delay(double)"/>
    public static Task Delay(TimeSpan time) => Delay(time.TotalMilliseconds);
}
