using System;
using System.Collections.Generic;
using System.Security.Cryptography;

namespace Foreshock
{
    /// <summary>A box that stops units, rays and moving objects.</summary>
    public struct Wall
    {
        public Vec3 Min, Max;

        public Wall(Vec3 min, Vec3 max) => (Min, Max) = (min, max);
    }

    /// <summary>How two units or teams stand to each other. <c>None</c> leaves two units as their teams are.</summary>
    public enum Relation : uint { None, Enemies, Allies, Neutral }

    /// <summary>Two teams that are not simply enemies.</summary>
    public struct TeamRelation
    {
        public uint Team, Other;
        public Relation Relation;

        public TeamRelation(uint team, uint other, Relation relation) => (Team, Other, Relation) = (team, other, relation);
    }

    /// <summary>The settings of one match. Times are in seconds.</summary>
    public sealed unsafe class Settings
    {
        FsSettings raw;

        /// <summary>The defaults, with a secret from the system's random source.</summary>
        public Settings() : this(0)
        {
            fixed (byte* secret = raw.Secret) RandomNumberGenerator.Fill(new Span<byte>(secret, 32));
        }

        Settings(ulong seed) => raw = Native.fs_settings_seeded(seed);

        /// <summary>Copies the lists, which the library will reuse. <see cref="Pin"/> replaces the pointers to them.</summary>
        internal Settings(Context context, in FsSettings read)
        {
            raw = read;
            Walls.AddRange(new ReadOnlySpan<Wall>(read.Walls, (int)read.WallCount).ToArray());
            Relations.AddRange(new ReadOnlySpan<TeamRelation>(read.Relations, (int)read.RelationCount).ToArray());
            Level = read.Level == 0 ? null : new Level(context, read.Level);
        }

        /// <summary>The defaults, with rolls that anyone can work out from the seed: for tests and offline games.</summary>
        public static Settings Seeded(ulong seed) => new Settings(seed);

        /// <summary>Ticks a second, from 1 to 240.</summary>
        public uint TickRate { get => raw.TickRate; set => raw.TickRate = value; }
        /// <summary>How far a player hears of other units, in metres.</summary>
        public float Interest { get => raw.Interest; set => raw.Interest = value; }
        /// <summary>The arena's size along X, around the origin. With this and the depth 0, it has no edge.</summary>
        public float Width { get => raw.Width; set => raw.Width = value; }
        public float Depth { get => raw.Depth; set => raw.Depth = value; }
        /// <summary>How far into the past a player's hits may be tested.</summary>
        public double MaxRewind { get => raw.MaxRewind; set => raw.MaxRewind = value; }
        /// <summary>How long a press that cannot start yet is kept.</summary>
        public double InputBuffer { get => raw.InputBuffer; set => raw.InputBuffer = value; }
        /// <summary>The tick that the world is at before its first step.</summary>
        public ulong FirstTick { get => raw.FirstTick; set => raw.FirstTick = value; }
        /// <summary>Whether damage to a unit that was alive on the shooter's screen, and has died since, stands as a number.</summary>
        public bool Overkill { get => raw.Overkill != 0; set => raw.Overkill = Convert.ToByte(value); }
        /// <summary>How long a player's casts go on after its death, while it cannot yet know of it.</summary>
        public double TradeWindow { get => raw.TradeWindow; set => raw.TradeWindow = value; }
        public List<TeamRelation> Relations { get; } = new List<TeamRelation>();
        public List<Wall> Walls { get; } = new List<Wall>();
        /// <summary>Triangles that do what walls do. A server sends them to each client that brings none.</summary>
        public Level Level { get; set; }

        internal delegate Status Use(FsSettings* settings);

        internal Status Pin(Use use)
        {
            var copy = raw;
            copy.Level = Level?.Handle ?? 0;
            fixed (Wall* walls = Walls.ToArray())
            fixed (TeamRelation* relations = Relations.ToArray())
            {
                copy.Relations = relations;
                copy.RelationCount = (nuint)Relations.Count;
                copy.Walls = walls;
                copy.WallCount = (nuint)Walls.Count;
                return use(&copy);
            }
        }
    }

    unsafe struct FsSettings
    {
        public fixed byte Secret[32];
        public uint TickRate;
        public float Interest, Width, Depth;
        public double MaxRewind, InputBuffer;
        public ulong FirstTick;
        public Wall* Walls;
        public nuint WallCount;
        public ulong Level;
        public TeamRelation* Relations;
        public nuint RelationCount;
        public double TradeWindow;
        public byte Overkill;
        Reserved3 reserved;
    }
}
