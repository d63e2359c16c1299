using System.Buffers.Binary;
using Microsoft.Win32.SafeHandles;

namespace Kcds.Adapter;

/// <summary>Sends and receives messages. Any thread may send, and only the script's thread receives.</summary>
internal static class Channel
{
    private const int Socket = 3;
    private static readonly FileStream Input = Open(FileAccess.Read, 1 << 16);
    private static readonly FileStream Output = Open(FileAccess.Write, 0);
    private static readonly Writer Outbox = new();

    private static FileStream Open(FileAccess access, int buffer) => new(new SafeFileHandle(Socket, ownsHandle: false), access, buffer);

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

    public static Reader Receive()
    {
        Span<byte> size = stackalloc byte[4];
        if (Input.ReadAtLeast(size, 4, throwOnEndOfStream: false) < 4) Environment.Exit(0);
        var bytes = new byte[BinaryPrimitives.ReadInt32LittleEndian(size)];
        Input.ReadExactly(bytes);
        return new Reader(bytes);
    }

    public static void AskForTurn() => StandardError.Stream.WriteByte(0);

    // Most resources never need it, and opening it takes a few milliseconds.
    private static class StandardError
    {
        public static readonly Stream Stream = Console.OpenStandardError();
    }
}
