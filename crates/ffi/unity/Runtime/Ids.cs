namespace Foreshock
{
    // Ids are enums so that they cannot be mixed up, and cost nothing as dictionary keys.

    /// <summary>A unit. No id is used twice in a world. A ledger takes the game's own ids, cast to this.</summary>
    public enum UnitId : ulong { None }

    /// <summary>One connection to a server.</summary>
    public enum PeerId : ulong { None }

    /// <summary>The name that client and server both give a hit.</summary>
    public enum HitId : ulong { None }

    /// <summary>Ties a predicted number to the one event that ends it.</summary>
    public enum NumberHandle : ulong { None }

    /// <summary>One playing of a cue.</summary>
    public enum CueId : ulong { None }

    /// <summary>One projectile, zone or the like.</summary>
    public enum ObjectId : ulong { None }

    /// <summary>One effect on one unit.</summary>
    public enum EffectId : ulong { None }

    /// <summary>A <c>[stat.NAME]</c>, or the <c>max_NAME</c> of a resource.</summary>
    public enum StatId : uint { None }

    /// <summary>A <c>[resource.NAME]</c>.</summary>
    public enum ResourceId : uint { None }

    /// <summary>A <c>[tag.NAME]</c>.</summary>
    public enum TagId : uint { None }

    /// <summary>A <c>[damage.NAME]</c>.</summary>
    public enum DamageTypeId : uint { None }

    /// <summary>A <c>[unit.NAME]</c>.</summary>
    public enum UnitTypeId : uint { None }

    /// <summary>An <c>[ability.NAME]</c>.</summary>
    public enum AbilityId : uint { None }

    /// <summary>An <c>[object.NAME]</c>.</summary>
    public enum ObjectTypeId : uint { None }

    /// <summary>An <c>[effect.NAME]</c>.</summary>
    public enum EffectTypeId : uint { None }

    /// <summary>The name in a <c>cue</c> step.</summary>
    public enum CueTypeId : uint { None }

    /// <summary>The name that a <c>cancel</c> step gives a hit, such as <c>dodged</c>.</summary>
    public enum OutcomeId : uint { None }

    /// <summary>A <c>[bot.NAME]</c>.</summary>
    public enum BotId : uint { None }

    /// <summary>The <c>name</c> of one of a unit's <c>parts</c>.</summary>
    public enum PartId : uint { None }
}
