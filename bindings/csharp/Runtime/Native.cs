#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Whipcord
{
    /// <summary>A call of the library has failed.</summary>
    public sealed class WhipcordException : Exception
    {
        internal WhipcordException(Status status, string? message) : base(message) => Status = status;

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    internal static unsafe partial class Native
    {
        private const string Library = "whipcord_client";

        public static void Check(Status status)
        {
            if (status != Status.Ok) throw new WhipcordException(status, Marshal.PtrToStringUTF8((IntPtr)whipcord_last_error()));
        }

        /// <summary>Returns false for the one failure that the caller expects, and throws for any other.</summary>
        public static bool Check(Status status, Status expected)
        {
            if (status != expected) Check(status);
            return status == Status.Ok;
        }
    }

    /// <summary>A text for C, outside the collected heap.</summary>
    internal readonly unsafe ref struct NativeText
    {
        public readonly byte* Bytes;

        public NativeText(string? text)
        {
            Bytes = null;
            if (text == null) return;
            if (text.Contains('\0')) throw new WhipcordException(Status.InvalidArgument, "a text can't contain the character U+0000");
            var length = Encoding.UTF8.GetByteCount(text);
            Bytes = (byte*)Marshal.AllocHGlobal(length + 1);
            Bytes[Encoding.UTF8.GetBytes(text, new Span<byte>(Bytes, length))] = 0;
        }

        public void Dispose() => Marshal.FreeHGlobal((IntPtr)Bytes);
    }
}
