#if !FORESHOCK_NO_IMPORTER
using System.IO;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Foreshock.Editor
{
    /// <summary>
    /// Imports a pack's files as text assets, as Unity itself does for <c>.csv</c>. Only one importer can have
    /// an extension, so define <c>FORESHOCK_NO_IMPORTER</c> if another already does this.
    /// </summary>
    [ScriptedImporter(1, new[] { "toml", "tsv" })]
    public sealed class PackFileImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext context)
        {
            var text = new TextAsset(File.ReadAllText(context.assetPath));
            context.AddObjectToAsset("text", text);
            context.SetMainObject(text);
        }
    }
}
#endif
