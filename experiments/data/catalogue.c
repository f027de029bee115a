/* The sizes and checksums are those that TensorFlow Datasets records for the same files. */
#include "experiments/data/catalogue.h"

#include <stddef.h>

#define MNIST(file, bytes, sha256)                                                                 \
    {                                                                                              \
        "mnist/" file,                                                                             \
            {"http://yann.lecun.com/exdb/mnist/" file,                                             \
             "https://storage.googleapis.com/cvdf-datasets/mnist/" file},                          \
            bytes, sha256                                                                          \
    }

const lw_published_set lw_published_sets[] = {
    {"mnist",
     "handwritten digits, by LeCun, Cortes and Burges",
     {MNIST("train-images-idx3-ubyte.gz", 9912422,
            "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
      MNIST("train-labels-idx1-ubyte.gz", 28881,
            "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
      MNIST("t10k-images-idx3-ubyte.gz", 1648877,
            "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
      MNIST("t10k-labels-idx1-ubyte.gz", 4542,
            "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6")}},
    {"qm7",
     "atomization energies, by Rupp and others",
     {{"qm7.mat", {"http://quantum-machine.org/data/qm7.mat"}, 20000000, NULL, "MATLAB"}}},
    {"qm7b",
     "14 electronic properties, by Montavon and others",
     {{"qm7b.mat", {"http://quantum-machine.org/data/qm7b.mat"}, 20000000, NULL, "MATLAB"}}},
    {"breast-cancer",
     "the original Wisconsin data, by Wolberg and Mangasarian",
     {{"breast-cancer-wisconsin.data",
       {"https://archive.ics.uci.edu/ml/machine-learning-databases/breast-cancer-wisconsin/"
        "breast-cancer-wisconsin.data"},
       19889,
       "402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64"}}},
    {"alphadigits",
     "Binary Alphadigits, from Sam Roweis's collection",
     {{"binaryalphadigs.mat",
       {"https://cs.nyu.edu/~roweis/data/binaryalphadigs.mat"},
       532304,
       "3ee9392e64e4e3bb7b35502b69bf2555a0b4197c1b31048c4189b84bc0bc6ea7"}}},
    {"fsdd",
     "the Free Spoken Digit Dataset 1.0.9, by Jackson and contributors",
     {{"fsdd.tar.gz",
       {"https://github.com/Jakobovski/free-spoken-digit-dataset/archive/v1.0.9.tar.gz"},
       11975353,
       "8bc44cde129d505cbbb6b365c09f80c663f2aa77578afc634e6141a2f87100c0"}}},
    {"clothing",
     "photographs of clothing, by Grigorev and contributors",
     {{"clothing.tar.gz",
       {"https://github.com/alexeygrigorev/clothing-dataset-small/archive/1196151.tar.gz"},
       120000000,
       NULL,
       "\x1f\x8b"}}},
    {0},
};
