#nullable enable
namespace Whipcord
{
    /// <summary>Which server to join, and how.</summary>
    public sealed class ConnectOptions
    {
        /// <summary>Creates options with defaults for all else.</summary>
        public ConnectOptions(string address, string nickname) => (Address, Nickname) = (address, nickname);

        /// <summary><c>HOST</c> or <c>HOST:PORT</c>. The default port is 7777.</summary>
        public string Address { get; set; }

        /// <summary>The player's name, of 1 to 32 characters.</summary>
        public string Nickname { get; set; }

        /// <summary>The axes and units of all coordinates.</summary>
        public Convention Convention { get; set; }

        /// <summary>The server's password.</summary>
        public string? Password { get; set; }

        /// <summary>A token that the server's <c>playerConnecting</c> handlers can check.</summary>
        public string? JoinToken { get; set; }

        /// <summary>The fingerprint that the server must have, in place of the one that it had the first time.</summary>
        public string? ServerKey { get; set; }

        /// <summary>The folder for the client's key and cache. The default is <c>WHIPCORD_HOME</c>, or else the user's data folder.</summary>
        public string? Home { get; set; }

        /// <summary>The name of another key in that folder, to join as another player.</summary>
        public string? Profile { get; set; }

        /// <summary>The path of the <c>whipcord</c> program, which then runs the server's client scripts. Without it, none run.</summary>
        public string? ScriptProgram { get; set; }

        /// <summary>Whether to try again for 5 minutes after losing the connection.</summary>
        public bool Reconnects { get; set; }
    }
}
