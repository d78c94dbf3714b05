namespace Foreshock
{
    /// <summary>One tick's controls for one unit.</summary>
    public unsafe struct UnitInput
    {
        /// <summary>A fraction of <c>move_speed</c>. A length above 1 is cut to 1.</summary>
        public float MoveX, MoveZ;
        Vec3 aim;
        bool hasAim;
        /// <summary>The unit that an ability with <c>aim = "unit"</c> is cast on.</summary>
        public UnitId Target;
        /// <summary>An ability pressed on this tick. <see cref="Controls"/> can also hold one down.</summary>
        public AbilityId Press;
        fixed uint held[4];
        /// <summary>For the game's own mover: sprint, climb and the like.</summary>
        public uint Host;
        /// <summary>Whether jump was pressed on this tick.</summary>
        public bool Jump;
        /// <summary>Whether crouch is held.</summary>
        public bool Crouch;
        Reserved2 reserved;

        /// <summary>The point that the unit faces and fires at. Without one it keeps its facing.</summary>
        public Vec3? Aim
        {
            readonly get => hasAim ? aim : (Vec3?)null;
            set => (aim, hasAim) = (value.GetValueOrDefault(), value.HasValue);
        }

        /// <summary>One of the four places for an ability whose button is down.</summary>
        public AbilityId GetHeld(int place) => (AbilityId)held[Checked(place)];

        public void SetHeld(int place, AbilityId ability) => held[Checked(place)] = (uint)ability;

        static int Checked(int place) => (uint)place < 4 ? place : throw new System.ArgumentOutOfRangeException(nameof(place));
    }

    /// <summary>Keeps the presses that come between ticks, and gives out one a tick.</summary>
    public sealed unsafe class Controls : Owned
    {
        public Controls(Context context) : base(context)
        {
            Check(Native.fs_controls_create(Pointer, out var handle));
            Handle = handle;
        }

        /// <summary>Presses an ability's button and keeps it down.</summary>
        public void Press(AbilityId ability) => Note(ButtonChange.Press, ability);

        /// <summary>Presses an ability's button and lets go at once.</summary>
        public void Tap(AbilityId ability) => Note(ButtonChange.Tap, ability);

        public void Release(AbilityId ability) => Note(ButtonChange.Release, ability);

        public void Jump() => Note(ButtonChange.Jump, AbilityId.None);

        /// <summary>Sets these bits of <see cref="UnitInput.Host"/> in the next input, so that a tap between ticks is not lost.</summary>
        public void TapHost(uint bits) => Check(Native.fs_controls_tap_host(Pointer, Handle, bits));

        /// <summary>Lets go of everything and forgets waiting presses, as on a loss of focus.</summary>
        public void ReleaseAll() => Note(ButtonChange.ReleaseAll, AbilityId.None);

        /// <summary>The buttons for the next tick. Add movement and aim to it.</summary>
        public UnitInput NextInput()
        {
            var input = default(UnitInput);
            Check(Native.fs_controls_next(Pointer, Handle, &input));
            return input;
        }

        void Note(ButtonChange button, AbilityId ability) => Check(Native.fs_controls_button(Pointer, Handle, button, ability));
    }

    enum ButtonChange : uint { Press, Tap, Release, ReleaseAll, Jump }
}
