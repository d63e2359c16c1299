// The bytes of the adapter protocol. scripting/runtimes/README.md describes it.
using System.Buffers.Binary;
using System.Text;

namespace Kcds.Adapter;

internal enum Tag : byte
{
    Undefined, Null, False, True, Number, String, Bytes, List, Object, Instance, Error, Other, Held, OwnFunction, OwnValue, Promise, Buffer, Refused,
}

internal enum FromHost : byte { Call, Return, Throw, Forget, Retire, Positions, Clock }

internal enum ToHost : byte { Invoke, CallHeld, Result, Failure, Done, Settle, Log, Uncaught, Release }

/// <summary>How much of a function's result the host wants.</summary>
internal enum Wants : byte { Nothing, Value, Verdict }

/// <summary>Why a value could not be copied.</summary>
internal enum Refusal : byte { Cycle, Depth, Parts, Bytes }

internal enum Level : byte { Debug, Info, Warn, Error }

internal sealed class Writer
{
    private byte[] bytes = new byte[4096];

    public int Length { get; set; }

    public Span<byte> Written => bytes.AsSpan(0, Length);

    public Span<byte> Reserve(int count)
    {
        if (Length + count > bytes.Length) Array.Resize(ref bytes, 2 * (Length + count));
        return bytes.AsSpan((Length += count) - count, count);
    }

    public Writer Byte(int value)
    {
        Reserve(1)[0] = (byte)value;
        return this;
    }

    public Writer Tag(Tag tag) => Byte((int)tag);

    public Writer Count(int value)
    {
        BinaryPrimitives.WriteInt32LittleEndian(Reserve(4), value);
        return this;
    }

    public Writer Number(double value)
    {
        BinaryPrimitives.WriteDoubleLittleEndian(Reserve(8), value);
        return this;
    }

    public Writer Raw(ReadOnlySpan<byte> value)
    {
        value.CopyTo(Count(value.Length).Reserve(value.Length));
        return this;
    }

    public Writer Text(string text)
    {
        var size = Encoding.UTF8.GetByteCount(text);
        Encoding.UTF8.GetBytes(text, Count(size).Reserve(size));
        return this;
    }
}

internal sealed class Reader(byte[] bytes)
{
    private int at;

    private ReadOnlySpan<byte> Take(int count) => bytes.AsSpan((at += count) - count, count);

    public byte Byte() => bytes[at++];

    public int Count() => BinaryPrimitives.ReadInt32LittleEndian(Take(4));

    public double Number() => BinaryPrimitives.ReadDoubleLittleEndian(Take(8));

    public byte[] Raw() => Take(Count()).ToArray();

    public string Text() => Encoding.UTF8.GetString(Take(Count()));
}
