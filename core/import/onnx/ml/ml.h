/* The ops of the domain ai.onnx.ml, as scikit-learn's models are exported. Where ONNX leaves a rule
 * open, such as the scores of two classes, it is onnxruntime's. */
#ifndef QORD_IMPORT_ONNX_ML_ML_H
#define QORD_IMPORT_ONNX_ML_ML_H

#include "import/onnx/constant/constant.h"

/* features.c */
/* The first input as real numbers, with a row for each sample. */
const Tensor *ml_features(Import *import);
/* An attribute that must be there, as `rows` rows of numbers. With 0, as one axis. */
const Tensor *ml_numbers(Import *import, const char *name, int64_t rows);
/* Adds the attribute's numbers to each row, if the node has it. */
const Tensor *ml_shifted(Import *import, const Tensor *x, const char *name);
/* The product of each row of x with each row of w. */
const Tensor *ml_products(Import *import, const Tensor *x, const Tensor *w);
/* The elements of a constant's last axis, by indices that may be a stream. */
const Tensor *ml_looked_up(Import *import, const Tensor *table, const Tensor *indices);

/* scores.c */
/* By the attribute `post_transform`. */
const Tensor *ml_transformed(Import *import, const Tensor *scores);
/* Two classes' scores, from the second's: a probability, or else a margin. */
const Tensor *ml_paired(Import *import, const Tensor *score, bool is_probability);
const Tensor *ml_class_labels(Import *import);
/* For each row, the place of its highest score; where it has one only, whether that is past the
 * threshold. */
const Tensor *ml_winners(Import *import, const Tensor *scores, double threshold);
/* The output that is asked for. The node's other one is kept in `outputs`. */
const Tensor *ml_classified(Import *import, const Tensor *winners, const Tensor *scores);

Translate ml_scaler, ml_normalizer, ml_binarizer, ml_imputer, ml_feature_vectorizer;
Translate ml_array_feature_extractor, ml_label_encoder, ml_category_mapper, ml_one_hot_encoder;
Translate ml_linear_regressor, ml_linear_classifier, ml_svm_regressor, ml_svm_classifier;
Translate ml_tree_ensemble, ml_tree_regressor, ml_tree_classifier;

#endif
