#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Whipcord
{
    public readonly unsafe partial struct Utf8
    {
        /// <summary>Its bytes. Comparing these allocates nothing.</summary>
        public ReadOnlySpan<byte> Bytes => new ReadOnlySpan<byte>(bytes, (int)length);

        /// <summary>Whether it has no characters.</summary>
        public bool IsEmpty => length == 0;

        /// <summary>A copy that outlasts the frame.</summary>
        public override string ToString() => Encoding.UTF8.GetString(Bytes);
    }

    public readonly partial struct Vec3
    {
        /// <summary>Creates a vector from its parts.</summary>
        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        /// <summary>Its parts, with four decimals each.</summary>
        public override string ToString() => FormattableString.Invariant($"{X:F4} {Y:F4} {Z:F4}");
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct NativeArray
    {
        private readonly void* items;
        private readonly nuint count;

        public ReadOnlySpan<T> AsSpan<T>() where T : unmanaged => new ReadOnlySpan<T>(items, (int)count);
    }
}
