using System.Diagnostics;

namespace Kcds.Adapter;

/// <summary>
/// Collects garbage where .NET has no reason to. Only a collection reveals a failed task that nothing awaits, and releases what is held in
/// other resources.
/// </summary>
internal static class Collector
{
    private const int MostWeight = 8192;

    /// <summary>In real time, these collections take no more than this share of it.</summary>
    private const double Share = 0.02;

    private static int weight;
    private static long nextAllowed;

    // An exception on another thread may not have failed its task by the first collection after it.
    private static volatile int owedForExceptions;

    public static bool IsTimeVirtual { get; set; }

    public static void NoteException() => owedForExceptions = ScriptThread.IsCurrent ? System.Math.Max(owedForExceptions, 1) : 2;

    /// <summary>A function may keep much of its own resource's memory alive.</summary>
    public static void NoteHeld(bool isFunction) => weight += isFunction ? 32 : 1;

    public static void CollectIfDue()
    {
        var began = Stopwatch.GetTimestamp();
        var isFull = owedForExceptions > 0 && (IsTimeVirtual || began >= nextAllowed);
        if (!isFull && weight < MostWeight) return;
        if (isFull) owedForExceptions--;
        weight = 0;
        GC.Collect(isFull ? GC.MaxGeneration : 1);
        GC.WaitForPendingFinalizers();
        if (isFull) nextAllowed = began + (long)((Stopwatch.GetTimestamp() - began) / Share);
    }
}
