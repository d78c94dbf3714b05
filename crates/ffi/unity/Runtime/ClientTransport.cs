using System;

namespace Foreshock
{
    /// <summary>Why a connection is over, or never began.</summary>
    public enum ConnectionError : uint
    {
        /// <summary>It is opening, or open.</summary>
        None,
        /// <summary>Nothing answered within eight seconds.</summary>
        Unreachable,
        /// <summary>The token was made with another key, or for another server.</summary>
        TokenInvalid,
        TokenExpired,
        TokenUsed,
        /// <summary>The token is older than the server, which cannot know whether it has been used.</summary>
        TokenPredatesServer,
        /// <summary>The server closed the connection, and its reason was lost on the way.</summary>
        Closed,
        /// <summary>The server or the client ended it, for <see cref="ClientTransport.Reason"/>.</summary>
        Disconnected,
    }

    /// <summary>
    /// A socket that joins a client to the server named in a token, such as <c>foreshock serve</c>. Each frame,
    /// call <see cref="Receive"/>, run the client's ticks, and call <see cref="Send"/>. Disposing it tells the
    /// server that the player has left.
    /// </summary>
    public sealed unsafe class ClientTransport : Owned
    {
        FsConnection connection;

        /// <summary>With an <paramref name="address"/> it sends there instead, as on an IPv6-only network.</summary>
        public ClientTransport(Client client, string token, string address = null) : base(client.Context)
        {
            var via = address == null ? null : Context.Utf8(address);
            Check(Native.fs_client_transport_create(Pointer, client.Handle, Context.Utf8(token), via, out var handle));
            Handle = handle;
        }

        public ConnectionError Error => connection.Error;
        public DisconnectReason Reason => connection.Reason;
        /// <summary>The error in words for a player, or empty.</summary>
        public string ErrorText => Context.Text(connection.Text);

        /// <summary>Gives the client what has arrived. False once the connection is over: see <see cref="Error"/>.</summary>
        public bool Receive(double now)
        {
            fixed (FsConnection* result = &connection) Check(Native.fs_client_transport_receive(Pointer, Handle, now, result));
            return Error == ConnectionError.None;
        }

        public void Send() => Check(Native.fs_client_transport_send(Pointer, Handle));
    }

    struct FsConnection
    {
        public ConnectionError Error;
        public DisconnectReason Reason;
        public IntPtr Text;
        Reserved4 reserved;
    }
}
