#if UNITY_2021_3_OR_NEWER
using System;
using UnityEngine;

namespace Foreshock
{
    /// <summary>The files of one pack, as an asset that a scene can refer to and a build includes.</summary>
    [CreateAssetMenu(menuName = "Foreshock Pack", fileName = "Pack")]
    public sealed class PackAsset : ScriptableObject
    {
        [SerializeField, Tooltip("Every .toml file of the pack, and the .csv and .tsv files that they name.")]
        internal TextAsset[] files = Array.Empty<TextAsset>();

        // A table names its file by path, which a built game no longer knows of an asset.
        [SerializeField, HideInInspector]
        string[] paths = Array.Empty<string>();

        /// <summary>Makes rules, or throws with every error in the message.</summary>
        public Rules Compile(Context context)
        {
            using var pack = ToPack(context);
            return pack.Compile();
        }

        /// <summary>The files as a pack, to add to or to check.</summary>
        public Pack ToPack(Context context)
        {
            var pack = new Pack(context);
            for (var index = 0; index < files.Length; index++)
                if (files[index] != null)
                    pack.AddFile(paths[index], files[index].text);
            return pack;
        }

#if UNITY_EDITOR
        internal void OnValidate() => paths = Array.ConvertAll(files, file => UnityEditor.AssetDatabase.GetAssetPath(file));

        [ContextMenu("Check")]
        internal void Check()
        {
            OnValidate();
            using var context = new Context();
            var problems = ToPack(context).Check();
            foreach (var problem in problems)
            {
                var file = UnityEditor.AssetDatabase.LoadMainAssetAtPath(problem.File);
                if (problem.Severity == Severity.Error) Debug.LogError(problem, file);
                else if (problem.Severity == Severity.Warning) Debug.LogWarning(problem, file);
                else Debug.Log(problem, file);
            }
            if (problems.Length == 0) Debug.Log("The pack has no problems.", this);
        }
#endif
    }
}
#endif
