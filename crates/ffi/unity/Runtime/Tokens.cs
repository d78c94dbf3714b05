namespace Foreshock
{
    /// <summary>Keys and connect tokens, as one line of text each. They are those of <c>foreshock token</c>.</summary>
    public static unsafe class Tokens
    {
        /// <summary>Whoever holds a key can join as anyone, so it never goes to a player.</summary>
        public static string GenerateKey(Context context) =>
            context.Read((byte* items, nuint capacity, out nuint count) => Native.fs_key_generate(context.Pointer, items, capacity, out count));

        /// <summary>Lets one player into one server, once. Send the token over a private channel such as HTTPS.</summary>
        /// <param name="context">Any context.</param>
        /// <param name="key">The server's key.</param>
        /// <param name="server">Its IP address and port, as the player reaches it.</param>
        /// <param name="player">The game's own number for the player, such as an account id.</param>
        /// <param name="userData">Up to 224 bytes for the server, which the player can neither read nor change.</param>
        /// <param name="lifetime">How many seconds the player has to connect, up to an hour.</param>
        public static string Issue(Context context, string key, string server, ulong player, byte[] userData = null, double lifetime = 60) =>
            context.Read((byte* items, nuint capacity, out nuint count) =>
            {
                fixed (byte* address = Context.Utf8(server), data = userData)
                {
                    var grant = new FsGrant
                    {
                        Server = address, Player = player, UserData = data, UserDataLength = (nuint)(userData?.Length ?? 0), Lifetime = lifetime,
                    };
                    return Native.fs_token_issue(context.Pointer, Context.Utf8(key), &grant, items, capacity, out count);
                }
            });

        /// <summary>The address and port of the server that a token admits to.</summary>
        public static string ServerOf(Context context, string token) =>
            context.Read((byte* items, nuint capacity, out nuint count) =>
                Native.fs_token_server(context.Pointer, Context.Utf8(token), items, capacity, out count));
    }

    unsafe struct FsGrant
    {
        public byte* Server;
        public ulong Player;
        public byte* UserData;
        public nuint UserDataLength;
        public double Lifetime;
        Reserved4 reserved;
    }
}
