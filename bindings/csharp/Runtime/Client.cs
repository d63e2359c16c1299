#nullable enable
using System;
using System.IO;
using static Whipcord.Native;

namespace Whipcord
{
    /// <summary>A player's connection to a server. It stays open until it is disposed. Any thread may call it.</summary>
    /// <remarks>It has no finalizer, because that could free a frame that the game is still reading.</remarks>
    public sealed unsafe class Client : IDisposable
    {
        /// <summary>A colour that no script has set. Any other is <c>0xRRGGBB</c>.</summary>
        public const uint NoColor = Native.NoColor;

        private readonly ulong handle;

        /// <summary>Starts to join a server. It doesn't wait: the frames' events tell how it goes.</summary>
        public Client(ConnectOptions options)
        {
            using NativeText address = new(options.Address), nickname = new(options.Nickname), password = new(options.Password),
                joinToken = new(options.JoinToken), serverKey = new(options.ServerKey), home = new(options.Home),
                profile = new(options.Profile), scriptProgram = new(options.ScriptProgram);
            var native = new Options
            {
                Version = ApiVersion,
                Address = address.Bytes,
                Nickname = nickname.Bytes,
                Password = password.Bytes,
                JoinToken = joinToken.Bytes,
                ServerKey = serverKey.Bytes,
                Home = home.Bytes,
                Profile = profile.Bytes,
                ScriptProgram = scriptProgram.Bytes,
                Convention = (uint)options.Convention,
                Reconnects = Convert.ToByte(options.Reconnects),
            };
            ulong opened;
            Check(whipcord_connect(&native, &opened));
            handle = opened;
        }

        /// <summary>Brings the world up to the present. Call it once a frame.</summary>
        /// <returns>The library's own memory. Neither it nor anything in it may be read after the next update, or after disposing.</returns>
        public ref readonly Frame Update()
        {
            Frame* frame;
            Check(whipcord_update(handle, &frame));
            return ref *frame;
        }

        /// <summary>Makes every position relative to this point of the world, from now on.</summary>
        public void SetOrigin(double x, double y, double z) => Check(whipcord_set_origin(handle, x, y, z));

        /// <summary>Keeps the player walking at this velocity until the next call, facing the way that they go.</summary>
        public void Walk(Vec3 velocity) => Check(whipcord_walk(handle, velocity));

        /// <summary>Keeps the player walking at this velocity, facing this heading in degrees.</summary>
        public void Walk(Vec3 velocity, float heading) => Check(whipcord_walk_facing(handle, velocity, heading));

        /// <summary>Makes the player jump, if they stand on something.</summary>
        public void Jump() => Check(whipcord_jump(handle));

        /// <summary>Moves the player, for a game with a character controller of its own.</summary>
        /// <returns>False if the server has placed the player since the last update, or if the movement is outside the world.</returns>
        public bool SetMovement(Vec3 position, float heading, Vec3 velocity) =>
            Check(whipcord_set_movement(handle, position, heading, velocity), Status.Refused);

        /// <summary>Reports that a key such as <c>e</c>, <c>space</c> or <c>mouse1</c> has gone down or up.</summary>
        public void Key(string key, bool isDown)
        {
            using NativeText text = new(key);
            Check(whipcord_key(handle, text.Bytes, Convert.ToByte(isDown)));
        }

        /// <summary>Chooses an item of a menu, counted from 0. It returns false if there is no such item.</summary>
        public bool Choose(ulong menu, uint index) => Check(whipcord_choose(handle, menu, index), Status.Refused);

        /// <summary>Tells client scripts where the camera is. The field of view is vertical, and in degrees.</summary>
        public void SetCamera(Vec3 position, Vec3 forward, Vec3 up, float fieldOfView, float aspect) =>
            Check(whipcord_set_camera(handle, position, forward, up, fieldOfView, aspect));

        /// <summary>Sends a line of chat. One that starts with a slash is a command.</summary>
        public void Say(string line)
        {
            using NativeText text = new(line);
            Check(whipcord_say(handle, text.Bytes));
        }

        /// <summary>Sends an event to the scripts' <c>Events.fromClient</c> handlers.</summary>
        public void Emit(string name, string json = "null")
        {
            using NativeText nameText = new(name), jsonText = new(json);
            Check(whipcord_emit(handle, nameText.Bytes, jsonText.Bytes));
        }

        /// <summary>The files of every running resource. The list is valid until the next update.</summary>
        public ReadOnlySpan<FileEntry> ListFiles()
        {
            NativeArray files;
            Check(whipcord_list_files(handle, &files));
            return files.AsSpan<FileEntry>();
        }

        /// <summary>The glTF file that stands for a model's name, if there is one. Its name is valid until the next update.</summary>
        public FilePath? FindModel(string model)
        {
            using NativeText text = new(model);
            FilePath file;
            return Check(whipcord_find_model(handle, text.Bytes, &file), Status.NotFound) ? file : null;
        }

        /// <summary>Reads a whole file, or returns null if the resource has none of that name. It holds up no other thread's frame.</summary>
        public byte[]? ReadFile(string resource, string path)
        {
            const int ChunkBytes = 1 << 15;
            using NativeText resourceText = new(resource), pathText = new(path);
            ulong file;
            if (!Check(whipcord_open_file(handle, resourceText.Bytes, pathText.Bytes, &file), Status.NotFound)) return null;
            try
            {
                using var content = new MemoryStream();
                var chunk = stackalloc byte[ChunkBytes];
                nuint count;
                do
                {
                    Check(whipcord_read_file(file, chunk, ChunkBytes, &count));
                    content.Write(new ReadOnlySpan<byte>(chunk, (int)count));
                }
                while (count == ChunkBytes);
                return content.ToArray();
            }
            finally
            {
                Check(whipcord_close_file(file));
            }
        }

        /// <summary>Leaves the server, or stops joining it. A second call does nothing.</summary>
        public void Dispose() => Check(whipcord_close(handle), Status.InvalidHandle);
    }
}
