// As much of Unity's API as the package and its sample use, written from its manual. It lets them compile
// and run here. It shows nothing about how Unity itself behaves.
using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class Object { }

    public class ScriptableObject : Object { }

    public class MonoBehaviour : Object
    {
        public bool enabled = true;
    }

    public class TextAsset : Object
    {
        public TextAsset(string text) => this.text = text;

        public string text { get; }
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public class Transform : Object
    {
        public Vector3 position, eulerAngles;
    }

    public enum PrimitiveType { Capsule }

    public class GameObject : Object
    {
        public Transform transform { get; } = new Transform();

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject();
    }

    public static class Time
    {
        public static double realtimeSinceStartupAsDouble { get; internal set; }
    }

    public static class Debug
    {
        internal static readonly List<string> Lines = new List<string>();

        public static void Log(object message, Object context = null) => Lines.Add($"{message}");

        public static void LogWarning(object message, Object context) => throw new Exception($"{message}");

        public static void LogError(object message, Object context) => throw new Exception($"{message}");
    }

    public sealed class SerializeField : Attribute { }

    public sealed class HideInInspector : Attribute { }

    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) { }
    }

    public sealed class ContextMenu : Attribute
    {
        public ContextMenu(string itemName) { }
    }

    public sealed class CreateAssetMenuAttribute : Attribute
    {
        public string menuName { get; set; }
        public string fileName { get; set; }
    }
}

namespace UnityEditor
{
    public static class AssetDatabase
    {
        internal static readonly Dictionary<UnityEngine.Object, string> Paths = new Dictionary<UnityEngine.Object, string>();

        public static string GetAssetPath(UnityEngine.Object asset) => Paths[asset];

        public static UnityEngine.Object LoadMainAssetAtPath(string path) => null;
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string[] exts) { }
    }

    public abstract class ScriptedImporter
    {
        public abstract void OnImportAsset(AssetImportContext context);
    }

    public sealed class AssetImportContext
    {
        public string assetPath { get; internal set; }
        public UnityEngine.Object mainObject { get; private set; }

        public void AddObjectToAsset(string identifier, UnityEngine.Object asset) => AssetDatabase.Paths[asset] = assetPath;

        public void SetMainObject(UnityEngine.Object asset) => mainObject = asset;
    }
}
