using System.Buffers.Binary;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Kcds.Adapter;

/// <summary>Sends and receives messages. Any thread may send, and only the script's thread receives.</summary>
internal static class Channel
{
    private const int Socket = 3;

    /// <summary>Most answers come within this time, which is less than it takes to sleep and be woken.</summary>
    private static readonly TimeSpan Spin = TimeSpan.FromMicroseconds(50);

    private static readonly FileStream Input = Open("in");
    private static readonly FileStream Output = Open("out");
    private static readonly Writer Outbox = new();
    private static readonly byte[] Inbox = new byte[1 << 16];
    private static Memory<byte> unread;

    /// <summary>Queues a message. <paramref name="write"/> must run none of the script's code.</summary>
    public static void Post<T>(ToHost kind, T content, Action<Writer, T> write, bool flushes = false)
    {
        lock (Outbox)
        {
            var start = Outbox.Length;
            try
            {
                write(Outbox.Count(0).Byte((int)kind), content);
            }
            catch
            {
                Outbox.Length = start;
                throw;
            }
            BinaryPrimitives.WriteInt32LittleEndian(Outbox.Written[start..], Outbox.Length - start - 4);
            if (!flushes) return;
            Output.Write(Outbox.Written);
            Outbox.Length = 0;
        }
    }

    public static void Send(ToHost kind) => Post(kind, "", static (_, _) => { }, flushes: true);

    public static Reader Receive(bool expectsSoon)
    {
        var (began, request) = (Stopwatch.GetTimestamp(), new PollRequest(Socket, Events: 1, Answer: 0));
        expectsSoon &= !OperatingSystem.IsWindows();
        while (expectsSoon && unread.IsEmpty && Poll(ref request, 1, 0) == 0 && Stopwatch.GetElapsedTime(began) < Spin) Thread.Yield();
        Span<byte> size = stackalloc byte[4];
        Fill(size);
        var bytes = new byte[BinaryPrimitives.ReadInt32LittleEndian(size)];
        Fill(bytes);
        return new Reader(bytes);
    }

    private static FileStream Open(string end) => OperatingSystem.IsWindows()
        ? new($"{Environment.GetEnvironmentVariable("WHIPCORD_PIPE")}-{end}", FileMode.Open, FileAccess.ReadWrite, FileShare.None, bufferSize: 0)
        : new(new SafeFileHandle(Socket, ownsHandle: false), FileAccess.ReadWrite, bufferSize: 0);

    private static void Fill(Span<byte> wanted)
    {
        while (!wanted.IsEmpty)
        {
            if (unread.IsEmpty) unread = Inbox.AsMemory(0, Input.Read(Inbox));
            if (unread.IsEmpty) Environment.Exit(0);
            var count = System.Math.Min(wanted.Length, unread.Length);
            unread.Span[..count].CopyTo(wanted);
            unread = unread[count..];
            wanted = wanted[count..];
        }
    }

    [DllImport("libc", EntryPoint = "poll")]
    private static extern int Poll(ref PollRequest request, nuint count, int timeout);

    private record struct PollRequest(int Descriptor, short Events, short Answer);

    public static void AskForTurn() => StandardError.Stream.WriteByte(0);

    // Most resources never need it, and opening it takes a few milliseconds.
    private static class StandardError
    {
        public static readonly Stream Stream = Console.OpenStandardError();
    }
}
