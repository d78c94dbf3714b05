using System;
using System.Linq;
using System.Reflection;
using System.Threading;
using Foreshock;
using UnityEditor.AssetImporters;
using UnityEngine;

/// <summary>Imports the Unity sample's files and plays it, until three of its numbers are confirmed.</summary>
static class Program
{
    static void Main()
    {
        var sample = new FirstHit { pack = new PackAsset { files = new[] { Import("duel.toml"), Import("spells.csv") } } };
        sample.pack.Check();
        void Send(string message) => typeof(FirstHit).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(sample, null);
        Send("Start");
        for (; Debug.Lines.Count(line => line.EndsWith("confirmed")) < 3; Thread.Sleep(1))
        {
            if ((Time.realtimeSinceStartupAsDouble += 1 / 60.0) > 30) throw new Exception(string.Join("\n", Debug.Lines));
            Send("Update");
        }
        Send("OnDestroy");
        Debug.Lines.ForEach(Console.WriteLine);
    }

    static TextAsset Import(string name)
    {
        var context = new AssetImportContext { assetPath = $"unity/Samples~/FirstHit/{name}" };
        new Foreshock.Editor.PackFileImporter().OnImportAsset(context);
        return (TextAsset)context.mainObject;
    }
}
