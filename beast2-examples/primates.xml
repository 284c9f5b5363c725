<?xml version="1.0" encoding="UTF-8"?>
<!--
  Primates under a calibrated Yule prior and a relaxed clock in categories. The first two codon positions and the third
  each have their own HKY model, with gamma rates. The calibration shows the notation, and is no review of the fossils.

  The data are the mitochondrial gene ND4 of Hayasaka, Gojobori and Horai (1988), Molecular Biology and Evolution 5:626.
-->
<beast version="2.7" namespace="beast.base.evolution:beast.base.evolution.alignment:beast.base.evolution.branchratemodel:beast.base.evolution.likelihood:beast.base.evolution.operator:beast.base.evolution.operator.kernel:beast.base.evolution.sitemodel:beast.base.evolution.speciation:beast.base.evolution.substitutionmodel:beast.base.evolution.tree:beast.base.evolution.tree.coalescent:beast.base.inference:beast.base.inference.distribution:beast.base.inference.operator:beast.base.inference.operator.kernel:beast.base.inference.parameter:beast.base.inference.util">
  <map name="prior">beast.base.inference.distribution.Prior</map>
  <map name="LogNormal">beast.base.inference.distribution.LogNormalDistributionModel</map>

  <data id="nd4">
    <sequence taxon="Tarsius_syrichta" value="AGTTTCATTGGAGCCACCACTCTTATAATTGCCCATGGCCTCACCTCCTCCCTATTATTTTGCCTAGCAAATACAAACTACGAACGAGTCCACAGTCGAACAATAGCACTAGCCCGTGGCCTTCAAACCCTATTACCTCTTGCAGCAACATGATGACTCCTCGCCAGCTTAACCAACCTGGCCCTTCCCCCAACAATTAATTTAATCGGTGAACTGTCCGTAATAATAGCAGCATTTTCATGGTCACACCTAACTATTATCTTAGTAGGCCTTAACACCCTTATCACCGCCCTATATTCCCTATATATACTAATCATAACTCAACGAGGAAAATACACATATCATATCAACAATATCATGCCCCCTTTCACCCGAGAAAATACATTAATAATCATACACCTATTTCCCTTAATCCTACTATCTACCAACCCCAAAGTAATTATAGGAACCATGTAC"/>
    <sequence taxon="Lemur_catta" value="AGCTTCATAGGAGCAACCATTCTAATAATCGCACATGGCCTTACATCATCCATATTATTCTGTCTAGCCAACTCTAACTACGAACGAATCCATAGCCGTACAATACTACTAGCACGAGGGATCCAAACCATTCTCCCTCTTATAGCCACCTGATGACTACTCGCCAGCCTAACTAACCTAGCCCTACCCACCTCTATCAATTTAATTGGCGAACTATTCGTCACTATAGCATCCTTCTCATGATCAAACATTACAATTATCTTAATAGGCTTAAATATGCTCATCACCGCTCTCTATTCCCTCTATATATTAACTACTACACAACGAGGAAAACTCACATATCATTCGCACAACCTAAACCCATCCTTTACACGAGAAAACACCCTTATATCCATACACATACTCCCCCTTCTCCTATTTACCTTAAACCCCAAAATTATTCTAGGACCCACGTAC"/>
    <sequence taxon="Homo_sapiens" value="AGCTTCACCGGCGCAGTCATTCTCATAATCGCCCACGGGCTTACATCCTCATTACTATTCTGCCTAGCAAACTCAAACTACGAACGCACTCACAGTCGCATCATAATCCTCTCTCAAGGACTTCAAACTCTACTCCCACTAATAGCTTTTTGATGACTTCTAGCAAGCCTCGCTAACCTCGCCTTACCCCCCACTATTAACCTACTGGGAGAACTCTCTGTGCTAGTAACCACGTTCTCCTGATCAAATATCACTCTCCTACTTACAGGACTCAACATACTAGTCACAGCCCTATACTCCCTCTACATATTTACCACAACACAATGGGGCTCACTCACCCACCACATTAACAACATAAAACCCTCATTCACACGAGAAAACACCCTCATGTTCATACACCTATCCCCCATTCTCCTCCTATCCCTCAACCCCGACATCATTACCGGGTTTTCCTCT"/>
    <sequence taxon="Pan" value="AGCTTCACCGGCGCAATTATCCTCATAATCGCCCACGGACTTACATCCTCATTATTATTCTGCCTAGCAAACTCAAATTATGAACGCACCCACAGTCGCATCATAATTCTCTCCCAAGGACTTCAAACTCTACTCCCACTAATAGCCTTTTGATGACTCCTAGCAAGCCTCGCTAACCTCGCCCTACCCCCTACCATTAATCTCCTAGGGGAACTCTCCGTGCTAGTAACCTCATTCTCCTGATCAAATACCACTCTCCTACTCACAGGATTCAACATACTAATCACAGCCCTGTACTCCCTCTACATGTTTACCACAACACAATGAGGCTCACTCACCCACCACATTAATAACATAAAGCCCTCATTCACACGAGAAAATACTCTCATATTTTTACACCTATCCCCCATCCTCCTTCTATCCCTCAATCCTGATATCATCACTGGATTCACCTCC"/>
    <sequence taxon="Gorilla" value="AGCTTCACCGGCGCAGTTGTTCTTATAATTGCCCACGGACTTACATCATCATTATTATTCTGCCTAGCAAACTCAAACTACGAACGAACCCACAGCCGCATCATAATTCTCTCTCAAGGACTCCAAACCCTACTCCCACTAATAGCCCTTTGATGACTTCTGGCAAGCCTCGCCAACCTCGCCTTACCCCCCACCATTAACCTACTAGGAGAGCTCTCCGTACTAGTAACCACATTCTCCTGATCAAACACCACCCTTTTACTTACAGGATCTAACATACTAATTACAGCCCTGTACTCCCTTTATATATTTACCACAACACAATGAGGCCCACTCACACACCACATCACCAACATAAAACCCTCATTTACACGAGAAAACATCCTCATATTCATGCACCTATCCCCCATCCTCCTCCTATCCCTCAACCCCGATATTATCACCGGGTTCACCTCC"/>
    <sequence taxon="Pongo" value="AGCTTCACCGGCGCAACCACCCTCATGATTGCCCATGGACTCACATCCTCCCTACTGTTCTGCCTAGCAAACTCAAACTACGAACGAACCCACAGCCGCATCATAATCCTCTCTCAAGGCCTTCAAACTCTACTCCCCCTAATAGCCCTCTGATGACTTCTAGCAAGCCTCACTAACCTTGCCCTACCACCCACCATCAACCTTCTAGGAGAACTCTCCGTACTAATAGCCATATTCTCTTGATCTAACATCACCATCCTACTAACAGGACTCAACATACTAATCACAACCCTATACTCTCTCTATATATTCACCACAACACAACGAGGTACACCCACACACCACATCAACAACATAAAACCTTCTTTCACACGCGAAAATACCCTCATGCTCATACACCTATCCCCCATCCTCCTCTTATCCCTCAACCCCAGCATCATCGCTGGGTTCGCCTAC"/>
    <sequence taxon="Hylobates" value="AGCTTTACAGGTGCAACCGTCCTCATAATCGCCCACGGACTAACCTCTTCCCTGCTATTCTGCCTTGCAAACTCAAACTACGAACGAACTCACAGCCGCATCATAATCCTATCTCGAGGGCTCCAAGCCTTACTCCCACTGATAGCCTTCTGATGACTCGCAGCAAGCCTCGCTAACCTCGCCCTACCCCCCACTATTAACCTCCTAGGTGAACTCTTCGTACTAATGGCCTCCTTCTCCTGGGCAAACACTACTATTACACTCACCGGGCTCAACGTACTAATCACGGCCCTATACTCCCTTTACATATTTATCATAACACAACGAGGCACACTTACACACCACATTAAAAACATAAAACCCTCACTCACACGAGAAAACATATTAATACTTATGCACCTCTTCCCCCTCCTCCTCCTAACCCTCAACCCTAACATCATTACTGGCTTTACTCCC"/>
    <sequence taxon="Macaca_fuscata" value="AGCTTTTCCGGCGCAACCATCCTTATGATCGCTCACGGACTCACCTCTTCCATATATTTCTGCCTAGCCAATTCAAACTATGAACGCACTCACAACCGTACCATACTACTGTCCCGAGGACTTCAAATCCTACTTCCACTAACAGCCTTTTGATGATTAACAGCAAGCCTTACTAACCTTGCCCTACCCCCCACTATCAATCTACTAGGTGAACTCTTTGTAATCGCAACCTCATTCTCCTGATCCCATATCACCATTATGCTAACAGGACTTAACATATTAATTACGGCCCTCTACTCTCTCCACATATTCACTACAACACAACGAGGAACACTCACACATCACATAATCAACATAAAGCCCCCCTTCACACGAGAAAACACATTAATATTCATACACCTCGCTCCAATTATCCTTCTATCCCTCAACCCCAACATCATCCTGGGGTTTACCTCC"/>
    <sequence taxon="M_mulatta" value="AGCTTTTCTGGCGCAACCATCCTCATGATTGCTCACGGACTCACCTCTTCCATATATTTCTGCCTAGCCAATTCAAACTATGAACGCACTCACAACCGTACCATACTACTGTCCCGGGGACTTCAAATCCTACTTCCACTAACAGCTTTCTGATGATTAACAGCAAGCCTTACTAACCTTGCCCTACCCCCCACTATCAACCTACTAGGTGAACTCTTTGTAATCGCGACCTCATTCTCCTGGTCCCATATCACCATTATATTAACAGGATTTAACATACTAATTACGGCCCTCTACTCCCTCCACATATTCACCACAACACAACGAGGAGCACTCACACATCACATAATCAACATAAAACCCCCCTTCACACGAGAAAACATATTAATATTCATACACCTCGCTCCAATCATCCTCCTATCTCTCAACCCCAACATCATCCTGGGGTTTACTTCC"/>
    <sequence taxon="M_fascicularis" value="AGCTTCTCCGGCGCAACCACCCTTATAATCGCCCACGGGCTCACCTCTTCCATGTATTTCTGCTTGGCCAATTCAAACTATGAGCGCACTCATAACCGTACCATACTACTATCCCGAGGACTTCAAATTCTACTTCCATTGACAGCCTTCTGATGACTCACAGCAAGCCTTACTAACCTTGCCCTACCCCCCACTATTAATCTACTAGGCGAACTCTTTGTAATCACAACTTCATTTTCCTGATCCCATATCACCATTGTGTTAACGGGCCTTAATATACTAATCACAGCCCTCTACTCTCTCCACATGTTCATTACAGTACAACGAGGAACACTCACACACCACATAATCAATATAAAACCCCCCTTCACACGAGAAAACATATTAATATTCATACACCTCGCTCCAATTATCCTTCTATCTCTCAACCCCAACATCATCCTGGGGTTTACCTCC"/>
    <sequence taxon="M_sylvanus" value="AGCTTCTCCGGTGCAACTATCCTTATAGTTGCCCATGGACTCACCTCTTCCATATACTTCTGCTTGGCCAACTCAAACTACGAACGCACCCACAGCCGCATCATACTACTATCCCGAGGACTCCAAATCCTACTCCCACTAACAGCCTTCTGATGATTCACAGCAAGCCTTACTAATCTTGCTCTACCCTCCACTATTAATCTACTGGGCGAACTCTTCGTAATCGCAACCTCATTTTCCTGATCCCACATCACCATCATACTAACAGGACTGAACATACTAATTACAGCCCTCTACTCTCTTCACATATTCACCACAACACAACGAGGAGCGCTCACACACCACATAATTAACATAAAACCACCTTTCACACGAGAAAACATATTAATACTCATACACCTCGCTCCAATTATTCTTCTATCTCTTAACCCCAACATCATTCTAGGATTTACTTCC"/>
    <sequence taxon="Saimiri_sciureus" value="AGCTTCACCGGCGCAATGATCCTAATAATCGCTCACGGGTTTACTTCGTCTATGCTATTCTGCCTAGCAAACTCAAATTACGAACGAATTCACAGCCGAACAATAACATTTACTCGAGGGCTCCAAACACTATTCCCGCTTATAGGCCTCTGATGACTCCTAGCAAATCTCGCTAACCTCGCCCTACCCACAGCTATTAATCTAGTAGGAGAATTACTCACAATCGTATCTTCCTTCTCTTGATCCAACTTTACTATTATATTCACAGGACTTAATATACTAATTACAGCACTCTACTCACTTCATATGTATGCCTCTACACAGCGAGGTCCACTTACATACAGCACCAGCAATATAAAACCAATATTTACACGAGAAAATACGCTAATATTTATACATATAACACCAATCCTCCTCCTTACCTTGAGCCCCAAGGTAATTATAGGACCCTCACCT"/>
  </data>
  <data id="nd4_1" spec="FilteredAlignment" data="@nd4" filter="1::3,2::3"/>
  <data id="nd4_2" spec="FilteredAlignment" data="@nd4" filter="3-.\3"/>

  <run id="mcmc" spec="MCMC" chainLength="$(length=400000)">
    <state>
      <tree id="Tree.t:nd4" name="stateNode"><taxonset spec="TaxonSet" alignment="@nd4"/></tree>
      <plate var="n" range="1:2">
        <parameter id="kappa.s:nd4_$(n)" name="stateNode" lower="0">2</parameter>
        <parameter id="shape.s:nd4_$(n)" name="stateNode" lower="0.1">1</parameter>
        <parameter id="speed.s:nd4_$(n)" name="stateNode" lower="0">1</parameter>
        <parameter id="frequencies.s:nd4_$(n)" name="stateNode" dimension="4" lower="0" upper="1">0.25</parameter>
      </plate>
      <parameter id="birthRate.t:nd4" name="stateNode" lower="0">0.1</parameter>
      <parameter id="mean.c:nd4" name="stateNode" lower="0">0.01</parameter>
      <parameter id="sigma.c:nd4" name="stateNode" lower="0">0.2</parameter>
      <stateNode id="categories.c:nd4" spec="IntegerParameter">1</stateNode>
    </state>
    <init spec="RandomTree" initial="@Tree.t:nd4" taxa="@nd4">
      <populationModel spec="ConstantPopulation" popSize="20"/>
    </init>

    <distribution id="posterior" spec="CompoundDistribution">
      <distribution id="prior" spec="CompoundDistribution">
        <distribution id="yule" spec="CalibratedYuleModel" birthRate="@birthRate.t:nd4" tree="@Tree.t:nd4"/>
        <distribution id="fossil" spec="MRCAPrior" monophyletic="true" tree="@Tree.t:nd4">
          <taxonset id="hominins" spec="TaxonSet">
            <taxon id="Homo_sapiens" spec="Taxon"/><taxon id="Pan" spec="Taxon"/>
          </taxonset>
          <LogNormal name="distr" M="0.5" S="0.3" offset="5"/>
        </distribution>
        <plate var="n" range="1:2">
          <prior name="distribution" x="@kappa.s:nd4_$(n)"><LogNormal name="distr" M="1" S="1.25"/></prior>
          <prior name="distribution" x="@shape.s:nd4_$(n)"><distr spec="Exponential"/></prior>
          <prior name="distribution" x="@frequencies.s:nd4_$(n)"><distr spec="Dirichlet" alpha="4 4 4 4"/></prior>
        </plate>
        <prior name="distribution" x="@birthRate.t:nd4"><distr spec="Gamma" beta="0.1" mode="ShapeMean"/></prior>
        <prior name="distribution" x="@mean.c:nd4"><distr spec="InverseGamma" beta="0.02"/></prior>
        <prior name="distribution" x="@sigma.c:nd4"><distr spec="Gamma" beta="10" mode="ShapeRate"/></prior>
      </distribution>
      <distribution id="likelihood" spec="CompoundDistribution">
        <plate var="n" range="1:2">
          <distribution id="likelihood.nd4_$(n)" spec="TreeLikelihood" data="@nd4_$(n)" tree="@Tree.t:nd4"
                        branchRateModel="@clock">
            <siteModel spec="SiteModel" gammaCategoryCount="4" shape="@shape.s:nd4_$(n)" mutationRate="@speed.s:nd4_$(n)">
              <substModel spec="HKY" kappa="@kappa.s:nd4_$(n)">
                <frequencies spec="Frequencies" frequencies="@frequencies.s:nd4_$(n)"/>
              </substModel>
            </siteModel>
          </distribution>
        </plate>
      </distribution>
    </distribution>

    <plate var="n" range="1:2">
      <operator spec="AdaptableOperatorSampler" weight="2" parameter="@kappa.s:nd4_$(n)">
        <operator spec="BactrianScaleOperator" parameter="@kappa.s:nd4_$(n)" weight="1"/>
        <operator spec="ScaleOperator" parameter="@kappa.s:nd4_$(n)" weight="1"/>
      </operator>
      <operator spec="BactrianScaleOperator" parameter="@shape.s:nd4_$(n)" weight="2"/>
      <operator spec="DeltaExchangeOperator" parameter="@frequencies.s:nd4_$(n)" delta="0.05" weight="2"/>
    </plate>
    <operator spec="BactrianDeltaExchangeOperator" delta="0.1" weight="2">
      <weightvector spec="IntegerParameter" estimate="false">2 1</weightvector>
      <plate var="n" range="1:2"><parameter idref="speed.s:nd4_$(n)"/></plate>
    </operator>
    <plate var="p" range="birthRate.t,mean.c,sigma.c">
      <operator spec="BactrianScaleOperator" parameter="@$(p):nd4" weight="3"/>
    </plate>
    <operator spec="UniformOperator" parameter="@categories.c:nd4" weight="15"/>
    <operator spec="SwapOperator" intparameter="@categories.c:nd4" weight="5"/>
    <operator spec="UpDownOperator" up="@mean.c:nd4" down="@Tree.t:nd4" scaleFactor="0.9" weight="5"/>
    <operator spec="BactrianNodeOperator" tree="@Tree.t:nd4" weight="20"/>
    <operator spec="BactrianScaleOperator" tree="@Tree.t:nd4" rootOnly="true" scaleFactor="0.1" weight="3"/>
    <operator spec="SubtreeSlide" tree="@Tree.t:nd4" weight="8"/>
    <operator spec="Exchange" tree="@Tree.t:nd4" weight="8"/>
    <operator spec="Exchange" tree="@Tree.t:nd4" isNarrow="false" weight="1"/>
    <operator spec="WilsonBalding" tree="@Tree.t:nd4" weight="1"/>

    <logger fileName="$(filebase).log" logEvery="500" sanitiseHeaders="true" sort="smart">
      <plate var="c" range="posterior,likelihood,prior,yule,fossil"><log idref="$(c)"/></plate>
      <plate var="n" range="1:2">
        <plate var="p" range="likelihood.,kappa.s:,shape.s:,speed.s:,frequencies.s:"><log idref="$(p)nd4_$(n)"/></plate>
      </plate>
      <plate var="p" range="birthRate.t,mean.c,sigma.c"><log idref="$(p):nd4"/></plate>
      <log spec="TreeStatLogger" tree="@Tree.t:nd4"/>
      <log id="rate.c:nd4" spec="RateStatistic" branchratemodel="@clock" tree="@Tree.t:nd4"/>
    </logger>
    <logger fileName="$(filebase).trees" logEvery="500" mode="tree"><log idref="Tree.t:nd4"/></logger>
  </run>

  <branchRateModel id="clock" spec="UCRelaxedClockModel" clock.rate="@mean.c:nd4" rateCategories="@categories.c:nd4"
                   tree="@Tree.t:nd4">
    <LogNormal name="distr" M="1" S="@sigma.c:nd4" meanInRealSpace="true"/>
  </branchRateModel>
</beast>
