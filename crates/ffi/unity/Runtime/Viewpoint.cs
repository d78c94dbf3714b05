namespace Foreshock
{
    /// <summary>What an observer is shown: all within the match's interest of one spot. Rust and C call it a camera, a name that Unity has taken.</summary>
    public struct Viewpoint
    {
        /// <summary>The unit that it follows, as one of its team. With none it stays at <see cref="Position"/>.</summary>
        public UnitId Follow;
        public Vec3 Position;
        uint team;
        bool hasTeam;
        Reserved2 reserved;

        /// <summary>Whose hidden units a fixed viewpoint sees, and whose fog it has.</summary>
        public uint? Team
        {
            readonly get => hasTeam ? team : (uint?)null;
            set => (team, hasTeam) = (value.GetValueOrDefault(), value.HasValue);
        }
    }

    /// <summary>The last seconds before the player's death, as its killer saw them.</summary>
    public sealed class KillCam : Owned
    {
        readonly Lists lists = new Lists();

        internal KillCam(Context context, in FsKillCam raw) : base(context) => (Handle, Killer, Length) = (raw.Handle, raw.Killer, raw.Length);

        /// <summary>The unit to put the camera on.</summary>
        public UnitId Killer { get; }
        /// <summary>How many seconds it plays. The death is at its end.</summary>
        public double Length { get; }

        /// <summary>What to draw this long after its start.</summary>
        public View ViewAt(double elapsed)
        {
            Check(Native.fs_kill_cam_seek(Pointer, Handle, elapsed));
            return new View(Context, Handle, lists);
        }
    }

    /// <summary>One peer's turn in <see cref="Hooks.Relevance"/>. What it says lasts for one tick.</summary>
    public readonly ref struct Relevance
    {
        readonly Context context;
        readonly Lists lists;
        readonly ulong handle;

        internal Relevance(Context context, Lists lists, ulong handle, UnitId viewer) =>
            (this.context, this.lists, this.handle, Viewer) = (context, lists, handle, viewer);

        /// <summary>The unit that the peer plays or follows.</summary>
        public UnitId Viewer { get; }
        /// <summary>The whole match, after the step.</summary>
        public View View => new View(context, handle, lists);

        /// <summary>Tells the peer of a unit at any distance, in spite of fog.</summary>
        public void Show(UnitId unit) => context.Check(Native.fs_relevance_set(context.Pointer, handle, unit, true));

        /// <summary>Keeps a unit and its objects from the peer. It can still be hit.</summary>
        public void Hide(UnitId unit) => context.Check(Native.fs_relevance_set(context.Pointer, handle, unit, false));
    }

    struct FsKillCam
    {
        public ulong Handle;
        public UnitId Killer;
        public double Length;
        Reserved2 reserved;
    }
}
